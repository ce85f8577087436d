"""Turn each minute's features into a verdict. Live, replayed and batch advice all use this."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from icm import Explanation
from icm.cases import Cases
from weather_data.clock import HOUR

from ..bridge.findings import Guard
from ..bridge.limits import OperatingLimits
from ..drift import PROBABILITIES, UNKNOWN, class_probabilities, drift_class
from ..features import PEAKS
from ..predictor import cases
from ..predictor.cases import SLOT, Columns
from ..predictor.model import Model
from . import rule

MEMORY = 12 * HOUR  # The log's own outcomes take part in the vote for this long.
LOOK_BACK = rule.LOOK_BACK + MEMORY + SLOT  # the past behind a verdict

_RECENT_WEIGHT = 2.0  # of such an outcome, where an average stored case has weight 1
_SETTING_TOLERANCE = 0.02


class _VoteInputs(NamedTuple):
    """The arguments of a vote."""

    queries: tuple[NDArray[Any], ...]
    recent: Cases | None
    window: tuple[NDArray[np.intp], NDArray[np.intp]]


def predict(model: Model, minutes: Columns) -> dict[str, NDArray[Any]]:
    """Return `minutes` with the network's probabilities added.

    A minute that lacks a needed reading, or one of the network's inputs, gets NaN for each
    probability, and `Guard.MISSING` among its guards.
    """
    bands = model.bands(minutes)
    tripped = minutes["guards"] | np.isnan(bands[:, 0]) * np.uint32(Guard.MISSING)
    bands[tripped & np.uint32(Guard.MISSING) > 0] = np.nan
    probabilities = class_probabilities(bands, model.header.edges)
    return {**minutes, "guards": tripped, **dict(zip(PROBABILITIES, probabilities.T, strict=True))}


def guards_under(minutes: Columns, limits: OperatingLimits) -> NDArray[np.uint32]:
    """Return the `guards` of `minutes`, with `Guard.LIMIT` where a warning limit was passed."""
    tripped = minutes["guards"].copy()
    for quantity, limit in limits.warnings().items():
        if PEAKS[quantity] in minutes:  # Datasets of format version 1 keep no peaks.
            tripped[minutes[PEAKS[quantity]] > limit] |= np.uint32(Guard.LIMIT)
    return tripped


def judge(
    model: Model, minutes: Columns, start: int, limits: OperatingLimits
) -> dict[str, NDArray[Any]]:
    """Return the columns of the advice at the minutes of one log from the tick `start` on.

    `minutes` come from `predict`, and begin `LOOK_BACK` before `start` if the log does.
    """
    rows = slice(np.searchsorted(minutes["tick"], start - rule.LOOK_BACK), None)
    ticks, tripped = minutes["tick"][rows], guards_under(minutes, limits)[rows]
    inputs = _vote_inputs(model, minutes, rows)
    scores = cases.table(minutes, PROBABILITIES, rows)
    missing = np.isnan(scores[:, 0])
    vote = model.memory.vote(*inputs.queries, recent=inputs.recent, window=inputs.window)
    risk, vote_risk, cap = scores[:, 1:].sum(axis=1), vote.chance_of([1, 2]), model.header.risk

    unfamiliar = vote.unfamiliar.copy()
    for name, (low, high) in model.header.settings_seen.items():
        setting = minutes[name][rows]
        unfamiliar |= (setting < low - _SETTING_TOLERANCE) | (setting > high + _SETTING_TOLERANCE)
    unfamiliar &= ~missing
    no_vote = unfamiliar | missing
    doubted = ~no_vote & (vote_risk > cap)
    may_leave = rule.grant(risk, ticks, cap, blocked=(tripped > 0) | unfamiliar | doubted)
    has_reason = ~cases.blinded({"guards": tripped}) & (~unfamiliar | (risk > cap) | (tripped > 0))
    columns = {
        "tick": ticks,
        "verdict": rule.verdicts(may_leave, has_reason, ticks),
        "may_leave": may_leave,
        **dict(zip(PROBABILITIES, scores.T, strict=True)),
        "risk": risk,
        "predicted": np.where(missing, np.int8(UNKNOWN), inputs.queries[1]),
        "top_score": scores.max(axis=1),
        "certainty": np.where(no_vote, np.nan, vote.certainty),
        "vote_risk": np.where(no_vote, np.nan, vote_risk),
        "case_share": np.where(no_vote, 0, vote.case_share),
        "low_certainty": doubted & (risk <= cap),
        "unfamiliar": unfamiliar,
        "guards": tripped,
    }
    return {name: column[np.searchsorted(ticks, start) :] for name, column in columns.items()}


def explain(model: Model, minutes: Columns) -> Explanation:
    """Explain the vote on the last of `minutes`. A recent case's id is its row in `minutes`."""
    inputs = _vote_inputs(model, minutes, slice(-1, None))
    return model.memory.explain(
        *inputs.queries, recent=inputs.recent, window=inputs.window, n_differences=0
    )[0]


def queries(likeness: list[str], minutes: Columns, rows: Any) -> tuple[NDArray[Any], ...]:
    """Return the features, predicted class and scores of `rows`, as ICM takes them.

    ICM takes no NaN, so missing values are replaced. The vote on such a row is to be discarded.
    """
    scores = np.nan_to_num(cases.table(minutes, PROBABILITIES, rows), nan=1 / len(PROBABILITIES))
    features = np.nan_to_num(cases.table(minutes, likeness, rows))
    return features, scores.argmax(axis=1).astype(np.int8), scores


def _vote_inputs(model: Model, minutes: Columns, rows: slice) -> _VoteInputs:
    likeness, slots, recent = model.header.likeness, cases.slots(minutes), None
    if len(slots):
        features, predicted, scores = queries(likeness, minutes, slots)
        outcome = drift_class(cases.drift_next(minutes, slots).max(axis=1))
        recent = model.memory.cases(
            features, predicted, outcome, scores, ids=slots, weight=_RECENT_WEIGHT
        )
    known_from, now = minutes["tick"][slots] + SLOT, minutes["tick"][rows]
    first, stop = (np.searchsorted(known_from, end, side="right") for end in (now - MEMORY, now))
    return _VoteInputs(queries(likeness, minutes, rows), recent, (first, stop))
