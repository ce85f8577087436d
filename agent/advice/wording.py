"""Put one minute's judgement into words: its reason, its claim and the cases behind it."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from icm import Explanation
from icm import SimilarCase as Voter
from weather_data.clock import MINUTE

from ..bridge.findings import BLINDING, STANDING, Finding, Guard, by_unit, guards_in, thrusters_in
from ..drift import PROBABILITIES
from ..predictor import cases
from ..predictor.cases import Columns
from ..predictor.model import Model
from .rule import RECALL
from .verdict import Advice, SimilarCase, Verdict

Inspect = Callable[[int, int], list[Finding]]  # what the guards find in the ticks [start, stop)

NO_DATA = "There are no readings for this moment."
WARMING_UP = "The advisor needs an hour of unbroken readings first."
OTHER_VESSEL = (
    "The model was trained for another vessel. To train one for this vessel, run dpwatch "
    "simulate --vessel, dpwatch dataset and dpwatch train, and open it with --model."
)


def worded(
    model: Model, minutes: Columns, row: Mapping[str, Any], vote: Explanation, inspect: Inspect
) -> Advice:
    """Put the judgement `row` of the last of `minutes` into words. `vote` is its explanation."""
    verdict, bits, stop = Verdict(row["verdict"]), row["guards"], row["tick"] + 1
    found = inspect(stop - MINUTE, stop) if bits else []
    tripped, objection = guards_in(bits), _objection(row, model.header.risk)
    reason = _guard_reason(bits, found) or _reason(row, model.header.risk)
    if tripped and tripped in STANDING:
        reason = f"{objection} {reason}".strip()
    advice = _marked(Advice(row["tick"], verdict, reason), bits)
    # A guard may know more than the network. Low figures beside it would teach people to ignore it.
    if tripped & BLINDING or (tripped not in STANDING and not row["risk"] > model.header.risk):
        return advice
    if verdict is Verdict.RETURN_NOW and not (tripped or objection):
        found = inspect(stop - RECALL, stop)
        recent = minutes["guards"][minutes["tick"] > row["tick"] - RECALL]
        if lately := _bits(found) | np.bitwise_or.reduce(recent):
            return replace(advice, reason=f"Minutes ago: {_guard_reason(lately, found)}")
    probabilities = tuple(row[name] for name in PROBABILITIES)
    if row["unfamiliar"]:
        shown = probabilities if row["risk"] > model.header.risk else None
        why = "No past case is like this, so there is no vote and no certainty."
        return replace(advice, probabilities=shown, unfamiliar=True, why=why)
    return replace(
        advice,
        probabilities=probabilities,
        certainty=row["certainty"],
        vote_risk=row["vote_risk"],
        claim=_claim(verdict, row["vote_risk"]),
        low_certainty=row["low_certainty"],
        cases=tuple(_similar(model, minutes, voter) for voter in vote.cases),
        prior_share=vote.prior_share,
        why=_why(vote, row["risk"]),
    )


def guarded(advice: Advice, tick: int, inspect: Inspect) -> Advice:
    """Return a whole minute's `advice` as it stands at the later `tick`, after the guards."""
    if tick == advice.tick:
        return advice
    found = inspect(advice.tick + 1 - MINUTE, tick + 1)
    bits = _bits(found) | advice.guards
    if guards_in(bits) == advice.guards and thrusters_in(bits) == advice.thrusters:
        # The same guards stand, but the cause of a sensor's fault may have become clearer.
        reason = advice.reason if advice.guards in STANDING else _guard_reason(bits, found)
        return replace(advice, tick=tick, reason=reason)
    if advice.verdict in (Verdict.MAY_LEAVE, Verdict.RETURN_NOW):
        verdict = Verdict.RETURN_NOW
    else:
        verdict = Verdict.NO_ADVICE if bits & BLINDING else Verdict.STAY
    # The minute's figures were worked out before this guard tripped, so they are dropped.
    return _marked(Advice(tick, verdict, _guard_reason(bits, found)), bits)


def no_advice(tick: int, reason: str, found: Iterable[Finding] = ()) -> Advice:
    return _marked(Advice(tick, Verdict.NO_ADVICE, reason), _bits(found))


def _bits(found: Iterable[Finding]) -> int:
    return reduce(or_, (finding.bits for finding in found), 0)


def _marked(advice: Advice, bits: int) -> Advice:
    return replace(advice, guards=guards_in(bits), thrusters=thrusters_in(bits))


def _guard_reason(bits: int, found: list[Finding]) -> str:
    """Say why the guards `bits` tripped, in the words of the findings where there are any."""
    tripped = guards_in(bits)
    if Guard.OFF_STATION in tripped:
        return Guard.OFF_STATION.text
    sentences, latest = [], by_unit(found).values()
    for guard in tripped:
        units: dict[str, list[str]] = {}
        for finding in reversed(latest):
            if finding.guard is guard:
                units.setdefault(finding.cause, []).append(finding.unit)
        sentences += [f"{', '.join(names)}: {cause}." for cause, names in units.items()]
        own = [finding for finding in reversed(found) if finding.guard is guard]
        sentences += [each.cause or guard.text for each in own or [Finding(guard)] if not each.unit]
    return " ".join(sentences)


def _reason(row: Mapping[str, Any], cap: float) -> str:
    if row["may_leave"]:
        return f"{_risk(row)}, within the limit of {100 * cap:g}%."
    waiting = f"{_risk(row)}. Leave needs ten untroubled minutes at or under {50 * cap:g}%."
    return _objection(row, cap) or waiting


def _risk(row: Mapping[str, Any]) -> str:
    return f"The network's risk of 5 m or more is {_percent(row['risk'])}"


def _objection(row: Mapping[str, Any], cap: float) -> str:
    """Say what the network or the vote has against leave at this minute, if anything."""
    if row["risk"] > cap:
        return f"{_risk(row)}, above the limit of {100 * cap:g}%."
    if row["unfamiliar"]:
        return "The situation is unlike any that the model has seen."
    if row["low_certainty"]:
        return f"Certainty is low: the vote of similar cases puts the risk above {100 * cap:g}%."
    return ""


def _claim(verdict: Verdict, vote_risk: float) -> str:
    if verdict is Verdict.MAY_LEAVE:  # rounded down, and never to 100%
        return f"{min(math.floor(100 * (1 - vote_risk)), 99)}% sure to stay under 5 m"
    return f"{_percent(vote_risk)} chance of 5 m or more".capitalize()


def _why(vote: Explanation, risk: float) -> str:
    drifted = [case.weight for case in vote.cases if case.truth > 0]
    recent = sum(case.recent for case in vote.cases)
    among = f", {recent} of them from the last 12 hours" if recent else ""
    outcome = f"{len(drifted)} reached 5 m, and they carry {_percent(sum(drifted))} of the vote"
    own, checked = _percent(risk), _percent(1 - vote.prior_chances[0])
    says = f"says {own}" + ("" if checked == own else f", or {checked} going by its track record")
    return (
        f"Of {len(vote.cases)} similar past cases{among}, "
        f"{outcome if drifted else 'none reached 5 m'}. "
        f"The network has {_percent(vote.prior_share)} of the vote and {says}. "
        f"Together: {_percent(vote.chance_of([1, 2]))} chance of 5 m or more."
    )


def _percent(share: float) -> str:
    if share < 0.01:  # Sudden faults cannot be foreseen, so a finer figure would mislead.
        return "under 1%"
    if share < 0.099:  # rounded up, so that a risk above the limit never reads as the limit
        return f"{math.ceil(1000 * share) / 10:.1f}%"
    return f"{share:.0%}" if share < 0.99 else "over 99%"


def _similar(model: Model, minutes: Columns, voter: Voter) -> SimilarCase:
    if voter.recent:
        row = np.array([voter.id])
        tick, log = minutes["tick"][voter.id], ""
        weather = cases.table(minutes, cases.WEATHER, row)[0]
        drift = cases.drift_next(minutes, row)[0]
    else:
        book = model.book
        place = np.searchsorted(book.id, voter.id)
        tick, log = book.tick[place], model.header.logs[book.log[place]].identity
        weather, drift = book.weather[place], book.drift_next[place]
    return SimilarCase(
        weight=voter.weight,
        outcome=voter.truth,
        drift_next=tuple(drift.tolist()),
        **dict(zip(cases.WEATHER, weather.tolist(), strict=True)),
        tick=int(tick),
        log=log,
        recent=voter.recent,
    )
