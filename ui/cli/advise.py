"""`dpwatch advise`: the advice at one moment of a log, and what would help."""

import dataclasses
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .options import Model, TrustPosition, WatchCircle, argument, option

if TYPE_CHECKING:
    from agent import WhatIf


def advise(
    log: Annotated[Path, argument("LOG", "A log from `dpwatch simulate` or `dpwatch import`.")],
    at: Annotated[str, option("TIME", "The moment to advise on, in UTC.")],
    as_json: Annotated[bool, option(None, "Print the answer as JSON.", "--json")] = False,
    sector: Annotated[
        tuple[float, float] | None,
        option("FROM TO", "The allowed headings, clockwise.  [default: the scenario's]"),
    ] = None,
    model: Model = None,
    watch_circle: WatchCircle = 5.0,
    trust_position: TrustPosition = False,
) -> None:
    """Give the advice at one moment of a log, and say what would help.

    It simulates ahead from what the sensors say, to find the best heading and gain, and the time
    to the watch circle after a failure. On a real ship's log it says only what the advice would
    have been, and how the forecast has done on her.
    """
    import agent
    import dpsim
    from weather_data import InputError
    from weather_data.clock import to_text, to_tick

    opened, tick = dpsim.open_log(log), to_tick(at)
    if not opened.start <= tick < opened.stop:
        raise InputError(
            f"{log} runs from {to_text(opened.start)} to {to_text(opened.stop)} UTC, so it has no "
            f"moment {to_text(tick)}."
        )
    advisor = agent.Advisor.load(model, trust_position=trust_position, watch_circle=watch_circle)
    ahead = agent.WhatIf(opened, advisor.advise(opened, tick), sector)
    typer.echo(json.dumps(_fields(ahead), indent=2) if as_json else "\n".join(_lines(ahead)))


def _fields(ahead: WhatIf) -> dict[str, Any]:
    advice, after, best = ahead.advice, ahead.after_failure(), ahead.remedy().suggestion
    drift_offs = {
        name: each and {"failure": each.failure, "seconds_to_rings": each.seconds_to_rings}
        for name, each in (("worst", after.worst), ("blackout", after.blackout))
    }
    return {
        "advice": advice.verdict.text,
        "may_leave": advice.may_leave,
        "hypothetical": advice.hypothetical,
        "caveat": advice.caveat,
        "risk": advice.risk,
        "reason": advice.reason,
        "score": advice.score and dataclasses.asdict(advice.score),
        "after_failure": {"holds": after.holds, **drift_offs},
        "suggestion": best and {"heading": best.heading, "gain": best.gain, "risk": best.risk},
    }


def _lines(ahead: WhatIf) -> list[str]:
    advice, after = ahead.advice, ahead.after_failure()
    trend = "" if advice.trend is None else f", {advice.trend.text}"
    lines = [
        advice.caveat,
        f"{advice.verdict.text.upper()}. {advice.reason}",
        advice.claim and f"{advice.claim}{trend}.",
        advice.score and advice.score.text,
        ahead.remedy().text,
        "" if after.verdict in advice.reason else after.verdict,
        *(each.text for each in (after.worst, after.blackout) if each),
    ]
    return [line for line in lines if line]
