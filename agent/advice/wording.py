"""Put one minute's judgement into words: its reason, its risk and the cases behind it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from dpsim import Vessel
from weather_data.clock import MINUTE

from ..bridge.findings import BLINDING, STANDING, Finding, Guard, guards_in, thrusters_in
from ..drift import PROBABILITIES
from ..features.groups import NEEDS
from ..predictor.cases import Columns
from . import causes, explanation, objections, percents
from .judgement import Judge, Judgement
from .rule import RECALL, SURE, interrupted
from .verdict import FREEING, Advice, Level, Verdict

Inspect = Callable[[int, int], list[Finding]]  # what the guards find in the ticks [start, stop)

NO_DATA = "There are no readings for this moment."
WARMING_UP = "The advisor needs an hour of unbroken readings first."
OWN_MODEL = "She needs a model of her own."

_SYMPTOMS = Guard.DRIFT | Guard.LIMIT | Guard.THRUST  # These do not say what causes them.
UNCHECKED = "Whether the vessel would hold after a failure cannot be checked from these readings."


def worded(
    judge: Judge, vessel: Vessel, minutes: Columns, judgement: Judgement, inspect: Inspect
) -> Advice:
    """Put the last minute of `judgement` into words. It covers the `RECALL` before that too."""
    row = {name: column[-1].item() for name, column in judgement.columns.items()}
    minute = {name: column[-1].item() for name, column in minutes.items()}
    verdict, bits, stop = Verdict(row["verdict"]), row["guards"], row["tick"] + 1
    tripped, risky = guards_in(bits), row["risk"] > judge.cap
    found = inspect(stop - MINUTE, stop) if bits else []
    unchecked = Guard.SINGLE_FAILURE * bool(minute["lacking"] & NEEDS["load_share"])
    if tripped & unchecked:
        found.append(Finding(Guard.SINGLE_FAILURE, cause=UNCHECKED))
    # Where no leave can be given, it is no use to list the readings that leave would need.
    barred = minute["real_ship"] and not row["hypothetical"]
    reason = objections.present(bits & ~(int(Guard.UNCONFIRMED | unchecked) * barred), found)
    advice = _marked(Advice(row["tick"], verdict, reason, leave_at=judgement.leave_at), bits)
    # A guard may know more than the forecast. A low risk beside it would teach people to ignore it.
    if tripped & BLINDING or (tripped not in STANDING and not risky):
        return advice
    if verdict is Verdict.RETURN_NOW and not (tripped or risky or row["unfamiliar"]):
        found = inspect(stop - RECALL, stop)
        if lately := _bits(found) | np.bitwise_or.reduce(judgement.columns["guards"]):
            return replace(advice, reason=objections.past(lately, found))

    if tripped in STANDING | _SYMPTOMS:
        if row["unfamiliar"]:
            own = _unfamiliarity(judge, judgement, minute)
        elif barred and tripped in STANDING:
            own = _cause(row["risk"], minute, vessel, judge)
        elif tripped:
            own = causes.of_risk(minute, vessel, judge.circle) if risky else ""
        else:
            own = _reason(row, minute, vessel, judge, judgement.leave_at)
        advice = replace(advice, reason=f"{own} {advice.reason}".strip())
    return _with_figures(advice, row, judge, judgement)


def _with_figures(
    advice: Advice, row: Mapping[str, Any], judge: Judge, judgement: Judgement
) -> Advice:
    """Add the risk and its explanation. In an unfamiliar situation only a high risk is given."""
    if row["risk"] > judge.cap or not row["unfamiliar"]:
        probabilities = tuple(row[name] for name in PROBABILITIES)
        advice = replace(
            advice,
            risk=row["risk"],
            trend=None if advice.verdict in FREEING else judgement.trend,
            probabilities=probabilities,
            claim=f"Risk of passing {judge.circle:g} m: {percents.risk(row['risk'], judge.cap)}",
            class_percents=percents.classes(row["risk"], probabilities[-1], judge.cap),
        )
    if row["unfamiliar"]:
        return replace(advice, unfamiliar=True, why="No past situation is like this one.")
    return replace(
        advice,
        level=Level(row["level"]),
        certainty=row["certainty"],
        understated=row["understated"],
        cases=explanation.similar_cases(judge, judgement),
        why=explanation.why(judge, judgement),
    )


def guarded(advice: Advice, tick: int, inspect: Inspect) -> Advice:
    """Return a whole minute's `advice` as it stands at the later `tick`, after the guards."""
    if tick == advice.tick:
        return advice
    found = inspect(advice.tick + 1 - MINUTE, tick + 1)
    bits = _bits(found) | advice.guards
    if guards_in(bits) == advice.guards and thrusters_in(bits) == advice.thrusters:
        # The same guards stand, but the cause of a sensor's fault may have become clearer.
        settled = STANDING | _SYMPTOMS if advice.claim else STANDING
        reason = advice.reason if advice.guards in settled else objections.present(bits, found)
        return replace(advice, tick=tick, reason=reason)
    verdict = Verdict(interrupted(advice.verdict, bits).item())
    # The minute's figures were worked out before this guard tripped, so they are dropped.
    return _marked(Advice(tick, verdict, objections.present(bits, found)), bits)


def no_advice(tick: int, reason: str, found: Iterable[Finding] = ()) -> Advice:
    return _marked(Advice(tick, Verdict.NO_ADVICE, reason), _bits(found))


def _bits(found: Iterable[Finding]) -> int:
    return reduce(or_, (finding.bits for finding in found), 0)


def _marked(advice: Advice, bits: int) -> Advice:
    return replace(advice, guards=guards_in(bits), thrusters=thrusters_in(bits))


def _reason(
    row: Mapping[str, Any],
    minute: causes.Minute,
    vessel: Vessel,
    judge: Judge,
    leave_at: int | None,
) -> str:
    """Give the cause of the risk, and what the rule makes of it. The figure stands elsewhere."""
    risk, cap = row["risk"], judge.cap
    cause = _cause(risk, minute, vessel, judge)
    if row["verdict"] in FREEING:
        return cause
    if risk > cap:
        return f"{cause} The risk is above the limit of {100 * cap:g}%."
    if row["verdict"] == Verdict.RETURN_NOW:
        return f"{cause} The risk has just been too high for leave."
    if leave_at is None:
        return f"{cause} Leave needs the risk to fall to half the limit of {100 * cap:g}%."
    minutes = (leave_at - row["tick"]) // MINUTE
    wait = "a minute" if minutes == 1 else f"{minutes} minutes"
    return f"{cause} Leave comes in {wait} if the risk stays this low."


def _cause(risk: float, minute: causes.Minute, vessel: Vessel, judge: Judge) -> str:
    if risk > min(SURE, judge.cap / 2):
        return causes.of_risk(minute, vessel, judge.circle)
    return causes.of_safety(minute)


def _unfamiliarity(judge: Judge, judgement: Judgement, minute: causes.Minute) -> str:
    settings = judge.unusual_settings({name: np.array(value) for name, value in minute.items()})
    outlying = judge.model.memory.names[judgement.count.outlying[-1]]
    return causes.of_unfamiliarity(next(filter(settings.get, settings), outlying), minute)
