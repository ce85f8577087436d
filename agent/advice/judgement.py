"""Turn each minute's features into a verdict. Live, replayed and batch advice all use this."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from icm import Count, CountingICM
from weather_data.clock import DAY

from ..bridge.findings import Guard
from ..bridge.limits import OperatingLimits
from ..drift import CLASSES, FORECASTS, PROBABILITIES, UNKNOWN, class_probabilities, drift_class
from ..features import PEAKS
from ..predictor import cases
from ..predictor.cases import SLOT, Columns
from ..predictor.model import Model
from . import record, rule
from .verdict import Trend, Verdict

LOOK_BACK = rule.LOOK_BACK + SLOT  # the past behind a verdict, apart from the ship's record
PIECE = 32 * DAY  # A long log is judged this much at a time.

_SETTING_TOLERANCE = 0.02
# The weather is harmless, however unusual, if the last hour's drift stayed within this share of the
# watch circle, and if wave groups take at most this share of the thrust.
_HARMLESS = 0.5, 0.7
_OUTSIDE = 1.1  # A vessel that is seen this many radii off is truly outside.


@dataclass(frozen=True)
class Judgement:
    """The advice at some minutes of one log.

    Attributes:
        columns: As `Advisor.timeline` returns them.
        count: The vote. Its last query is the last minute.
        record: The ship's own cases, which the vote numbers after those of the model's memory.
        leave_at, trend: As in `Advice`, at the last minute.
    """

    columns: dict[str, NDArray[Any]]
    count: Count
    record: Columns
    leave_at: int | None
    trend: Trend | None


class Judge:
    """Judges minutes by one model at one watch circle. The arguments are those of `Advisor`."""

    def __init__(self, model: Model, circle: float, trust_position: bool, own_record: bool) -> None:
        self.model, self.circle, self.cap = model, circle, model.header.risk
        self._trust_position, self._own_record = trust_position, own_record
        memory = model.memory
        self._icm = CountingICM(event=(1, 2)).fit(
            memory.features,
            class_probabilities(memory.bands, model.header.edges, circle),
            drift_class(memory.max_drift, circle),
        )

    def judge(
        self,
        minutes: Columns,
        start: int,
        limits: OperatingLimits,
        earlier: Sequence[Columns] = (),
        live: bool = False,
    ) -> Judgement:
        """Judge the `minutes` of one log from the tick `start` on.

        They begin at least `LOOK_BACK` before `start`, if the log does. `earlier` are the cases of
        the ship's record from before them. A real ship gets no leave. Unless she is followed
        `live`, the verdicts say what the advice would have been.
        """
        past: Columns = cases.joined([*earlier, record.cases_in(minutes, self.circle)])
        since = np.searchsorted(minutes["tick"], start - rule.LOOK_BACK)
        minutes = cases.rows_of(minutes, slice(since, None))
        ticks, forecast = minutes["tick"], self.forecast(minutes)
        missing = np.isnan(forecast[:, 0])
        count, past = self._count(minutes, np.nan_to_num(forecast, nan=1 / len(CLASSES)), past)
        chances = self._at_least_as_far(count.chances, minutes).astype(np.float32)
        chances[missing] = np.nan
        risk = np.minimum(chances[:, 1:].sum(axis=1), 1)

        tripped = self._guards(minutes, limits) | missing * np.uint32(Guard.MISSING)
        unfamiliar = self._unfamiliar(minutes, count) & ~missing
        real_ship = minutes.get("real_ship", np.zeros(len(ticks), bool))
        barred = real_ship & live
        blocked, blinded = (tripped > 0) | unfamiliar | barred, cases.blinded({"guards": tripped})
        freed = rule.grant(risk, ticks, self.cap, blocked)
        objection = (risk > self.cap) | (tripped > 0)
        has_reason = ~blinded & (objection | ~unfamiliar)
        understated = count.correction.understated & ~missing
        # Where leave is barred, staying is certain whatever the risk. The level rates the forecast.
        quiet, guarded = np.where(barred, risk <= self.cap, freed), (tripped > 0) & ~barred
        levels = rule.levels(quiet, risk, self.cap, guarded, understated)
        verdicts = rule.verdicts(freed, has_reason, ticks)
        verdicts[freed & real_ship] = Verdict.WOULD_ALLOW_LEAVE
        columns = {
            "tick": ticks,
            "verdict": verdicts,
            "may_leave": freed & ~real_ship,
            "would_allow_leave": freed & real_ship,
            "hypothetical": real_ship & ~barred,
            "risk": risk,
            **dict(zip(PROBABILITIES, chances.T, strict=True)),
            "level": levels * (has_reason & ~unfamiliar),
            "predicted": np.where(missing, UNKNOWN, chances.argmax(axis=1)).astype(np.int8),
            "certainty": np.where(unfamiliar, np.nan, chances.max(axis=1)),
            **dict(zip(FORECASTS, forecast.T, strict=True)),
            "forecast_risk": forecast[:, 1:].sum(axis=1),
            "top_score": forecast[np.arange(len(ticks)), chances.argmax(axis=1)],
            "cases": (count.cases * ~missing).astype(np.int16),
            "cases_passed": (count.events * ~missing).astype(np.int16),
            "case_share": (count.case_share * ~missing).astype(np.float32),
            "record_factor": np.where(missing, 1, count.correction.factor).astype(np.float32),
            "understated": understated,
            "unfamiliar": unfamiliar,
            "guards": tripped,
        }
        wanted = slice(np.searchsorted(ticks, start), None)
        leave_at = rule.leave_at(risk, ticks, self.cap, blocked)
        trend = rule.trend(np.where(blinded, np.nan, risk), ticks, self.cap)
        return Judgement(cases.rows_of(columns, wanted), count, past, leave_at, trend)

    def unusual_settings(self, minutes: Columns) -> dict[str, NDArray[np.bool_]]:
        """Return, for each setting, whether it is outside the range that training saw."""
        return {
            name: (minutes[name] < low - _SETTING_TOLERANCE)
            | (minutes[name] > high + _SETTING_TOLERANCE)
            for name, (low, high) in self.model.header.settings_seen.items()
        }

    def forecast(self, minutes: Columns) -> NDArray[np.float32]:
        """Return the class probabilities before ICM, or NaN where a needed reading is missing.

        They are the network's, except at minutes that come with a forecast in `FORECASTS`.
        """
        forecast = np.full((len(minutes["tick"]), len(CLASSES)), np.nan, np.float32)
        if FORECASTS[0] in minutes:
            forecast[:] = cases.table(minutes, FORECASTS)
        own = np.isnan(forecast[:, 0])
        bands = self.model.bands(minutes if own.all() else cases.rows_of(minutes, own))
        forecast[own] = class_probabilities(bands, self.model.header.edges, self.circle)
        forecast[minutes["guards"] & np.uint32(Guard.MISSING) > 0] = np.nan
        return forecast

    def _count(
        self, minutes: Columns, forecast: NDArray[np.float32], past: Columns
    ) -> tuple[Count, Columns]:
        """Return the vote on `minutes`, and those of the ship's `past` cases that it was given."""
        names, stated = self.model.memory.names, self.forecast(past)
        known = ~np.isnan(stated[:, 0]) & self._own_record
        first, stop = record.windows(past["tick"], minutes["tick"])
        # The windows are counted before the cases without a forecast go, as `Archive` counts them.
        place = np.append(0, np.cumsum(known))
        past = cases.rows_of(past, known)
        outcome = drift_class(past["drift_next"].max(axis=1), self.circle)
        count = self._icm.count(
            cases.table(minutes, names),
            forecast,
            recent=(cases.table(past, names), stated[known], outcome),
            window=(place[first], place[stop]),
        )
        return count, past

    def _at_least_as_far(self, chances: NDArray, minutes: Columns) -> NDArray:
        """Return `chances` with nothing left on a class that the vessel is past within seconds."""
        chances, now = chances.copy(), minutes["drift_now"]
        drift = np.maximum(now, (now + minutes["drift_soon"]) / 2)
        for ring in 1, 2:
            outside = drift > _OUTSIDE * ring * self.circle
            chances[outside, ring] += chances[outside, ring - 1]
            chances[outside, ring - 1] = 0
        return chances

    def _guards(self, minutes: Columns, limits: OperatingLimits) -> NDArray[np.uint32]:
        """Return the guards that count, with `Guard.LIMIT` where a warning limit was passed."""
        tripped = minutes["guards"] & ~np.uint32(Guard.UNCONFIRMED * self._trust_position)
        for quantity, limit in limits.warnings().items():
            if PEAKS[quantity] in minutes:  # Datasets of format version 1 keep no peaks.
                tripped[minutes[PEAKS[quantity]] > limit] |= np.uint32(Guard.LIMIT)
        return tripped

    def _unfamiliar(self, minutes: Columns, count: Count) -> NDArray[np.bool_]:
        drift, thrust = _HARMLESS
        harmless = (minutes["drift_peak_60"] < drift * self.circle) & ~(
            minutes["group_share"] > thrust
        )
        settings = self.unusual_settings(minutes).values()
        return np.logical_or.reduce([count.unfamiliar & ~harmless, *settings])
