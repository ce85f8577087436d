"""From minutes of features to each minute's verdict. Live, seek and batch advice all come here."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from icm import Explanation
from icm.cases import Cases
from weather_data.clock import HOUR

from ..drift import drift_class
from ..predictor import cases
from ..predictor.cases import SLOT, Columns
from ..predictor.model import Model
from . import jumps, rule

PROBABILITIES = "p_under_5m", "p_5_to_10m", "p_over_10m"
MEMORY = 12 * HOUR  # how long an outcome of the log being advised on keeps its vote
LOOK_BACK = rule.LOOK_BACK + max(MEMORY + SLOT, jumps.LOOK_BACK)  # of minutes, behind a verdict

_RECENT_WEIGHT = 2.0  # beside an average case of the model's own
_SETTING_TOLERANCE = 0.02


class _Ballot(NamedTuple):
    """The arguments of a vote."""

    queries: tuple[NDArray[Any], ...]
    recent: Cases | None
    window: tuple[NDArray[np.intp], NDArray[np.intp]]


def predict(model: Model, minutes: Columns) -> dict[str, NDArray[Any]]:
    """`minutes` with the network's probabilities beside them."""
    probabilities = model.network.probabilities(cases.table(minutes, model.header.inputs))
    return {**minutes, **dict(zip(PROBABILITIES, probabilities.T, strict=True))}


def judge(model: Model, minutes: Columns, start: int) -> dict[str, NDArray[Any]]:
    """The advice at the `predict`ed minutes of one log from tick `start` on.

    `minutes` reach `LOOK_BACK` further back, where the log does.
    """
    rows = slice(np.searchsorted(minutes["tick"], start - rule.LOOK_BACK), None)
    ticks, tripped = minutes["tick"][rows], jumps.guards_with_jumps(minutes)[rows]
    ballot = _ballot(model, minutes, rows)
    _, predicted, scores = ballot.queries
    vote = model.memory.vote(*ballot.queries, recent=ballot.recent, window=ballot.window)
    risk, vote_risk, cap = scores[:, 1:].sum(axis=1), vote.chance_of([1, 2]), model.header.risk

    unfamiliar = vote.unfamiliar.copy()
    for name, (low, high) in model.header.settings_seen.items():
        setting = minutes[name][rows]
        unfamiliar |= (setting < low - _SETTING_TOLERANCE) | (setting > high + _SETTING_TOLERANCE)
    doubted = ~unfamiliar & (vote_risk > cap)
    may_leave = rule.grant(risk, ticks, cap, blocked=(tripped > 0) | unfamiliar | doubted)
    has_reason = ~cases.blinded({"guards": tripped}) & (~unfamiliar | (risk > cap) | (tripped > 0))
    columns = {
        "tick": ticks,
        "verdict": rule.verdicts(may_leave, has_reason, ticks),
        "may_leave": may_leave,
        **dict(zip(PROBABILITIES, scores.T, strict=True)),
        "risk": risk,
        "predicted": predicted,
        "top_score": scores.max(axis=1),
        "certainty": np.where(unfamiliar, np.nan, vote.certainty),
        "vote_risk": np.where(unfamiliar, np.nan, vote_risk),
        "case_share": np.where(unfamiliar, 0, vote.case_share),
        "low_certainty": doubted & (risk <= cap),
        "unfamiliar": unfamiliar,
        "guards": tripped,
    }
    return {name: column[np.searchsorted(ticks, start) :] for name, column in columns.items()}


def explain(model: Model, minutes: Columns) -> Explanation:
    """The vote on the last of `minutes`. A recent case's id is its row there."""
    ballot = _ballot(model, minutes, slice(-1, None))
    return model.memory.explain(
        *ballot.queries, recent=ballot.recent, window=ballot.window, n_differences=0
    )[0]


def queries(likeness: list[str], minutes: Columns, rows: Any) -> tuple[NDArray[Any], ...]:
    """Features, predicted class and scores of `rows`, as the certainty memory takes them."""
    scores = cases.table(minutes, PROBABILITIES, rows)
    return cases.table(minutes, likeness, rows), scores.argmax(axis=1).astype(np.int8), scores


def _ballot(model: Model, minutes: Columns, rows: slice) -> _Ballot:
    likeness, slots, recent = model.header.likeness, cases.slots(minutes), None
    if len(slots):
        features, predicted, scores = queries(likeness, minutes, slots)
        outcome = drift_class(cases.drift_next(minutes, slots).max(axis=1))
        recent = model.memory.cases(
            features, predicted, outcome, scores, ids=slots, weight=_RECENT_WEIGHT
        )
    known_from, now = minutes["tick"][slots] + SLOT, minutes["tick"][rows]
    first, stop = (np.searchsorted(known_from, end, side="right") for end in (now - MEMORY, now))
    return _Ballot(queries(likeness, minutes, rows), recent, (first, stop))
