"""The advisor: a pure function of a model and a bounded stretch of past log."""

import hashlib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dpsim import Log, Source, Vessel
from dpsim.log.source import as_tick, span_at
from dpsim.parallel import in_order
from weather_data import InputError
from weather_data.clock import DAY, MINUTE, Time
from weather_data.spans import Span, clip, cut, join

from .. import features
from ..bridge import guards
from ..bridge.findings import Finding, Guard
from ..bridge.limits import DEFAULT_LIMITS, OperatingLimits
from ..predictor import cases
from ..predictor.model import BUNDLED, Model, load_model
from . import judgement, wording
from .verdict import Advice

if TYPE_CHECKING:
    import pandas as pd

    from ..dataset.dataset import Dataset

Columns = dict[str, NDArray[Any]]

LOOK_BACK = judgement.LOOK_BACK + features.LOOK_BACK  # nothing older bears on the advice

_FEATURE_PIECE = DAY
_JUDGED_PIECE = 16 * DAY


class Advisor:
    """Says whether the operator may leave the desk, how certain that is, and why.

    Args:
        model: the drift predictor and its past cases.
        trust_position: grant leave although no second principle confirms the position, or no second
            gyro the heading. A slow fault of the one sensor then goes unseen.
    """

    def __init__(self, model: Model, trust_position: bool = False) -> None:
        self.model, self.trust_position = model, trust_position
        self.risk = model.header.risk  # "may leave" is withdrawn above this risk of 5 m or more
        used = *model.header.inputs, *model.header.likeness, *model.header.settings_seen
        self._columns = list(dict.fromkeys([*cases.COLUMNS, *used]))

    @classmethod
    def load(cls, path: str | Path | None = None, *, trust_position: bool = False) -> "Advisor":
        """Load the model that `dpwatch train` wrote to `path`, or else the bundled one.

        `trust_position` is as for the class.
        """
        advisor = cls(load_model(BUNDLED if path is None else path), trust_position)
        if unknown := set(advisor._columns) - {*features.NAMES, *cases.COLUMNS}:
            raise InputError(
                f"{path} uses the feature {min(unknown)}, which this dpwatch does not have. "
                "Train the model again."
            )
        return advisor

    @cached_property
    def digest(self) -> str:
        """A hash that differs between any two stored models, for use as the key of a cache."""
        return hashlib.sha256(self.model.header.model_dump_json().encode()).hexdigest()[:16]

    def knows(self, vessel: Vessel | dict[str, Any]) -> bool:
        """Whether the model was trained for `vessel`. Any other vessel gets "no advice"."""
        return self.model.unfamiliar_vessel(vessel) is None

    def trained_on_weather(self, digest: str | None) -> list[Span]:
        """Return the ticks that training saw of the weather records with this `digest`."""
        logs = self.model.header.logs
        return join(span for log in logs if log.weather == digest for span in log.spans)

    def trained_on(self, log: Log) -> list[Span]:
        """Return the ticks of `log` whose weather training saw, with any seed."""
        return clip(self.trained_on_weather(log.weather_digest), log.start, log.stop)

    def advise(
        self, source: Source, time: Time | int, limits: OperatingLimits = DEFAULT_LIMITS
    ) -> Advice:
        """Return the advice at one moment. For many moments, `watch` is quicker.

        Args:
            source: a log, a live run or a recording.
            time: a UTC time as ISO text or a datetime, or a tick.
            limits: the operating limits. Passing one for a warning or an alarm withdraws leave.
        """
        return self.watch(source).advise(time, limits)

    def watch(self, source: Source) -> "Watch":
        """Return a `Watch`, which advises on `source` and reuses its work between moments."""
        return Watch(self, source)

    def timeline(
        self,
        source: Source,
        start: Time | int | None = None,
        stop: Time | int | None = None,
        progress: Callable[[float, float], None] | None = None,
        limits: OperatingLimits = DEFAULT_LIMITS,
    ) -> Columns:
        """Return the advice at each whole minute that has an hour of samples before it.

        Args:
            source: a log, a live run or a recording.
            start, stop: UTC times or ticks, by default the source's own. `stop` is excluded.
            progress: called with the pieces done and the pieces in all.
            limits: the operating limits, as for `advise`.

        Returns:
            An array for each column, such as `tick`, `verdict`, `may_leave`, `risk`, `certainty`
            and `guards`. The figures are NaN where a needed reading is missing.
        """
        start = source.start if start is None else max(as_tick(start), source.start)
        stop = source.stop if stop is None else min(as_tick(stop), source.stop)
        if not self.knows(source.vessel):
            stop = start

        def judged(piece: Span) -> Columns:
            first, last = piece
            since = first - judgement.LOOK_BACK if first < last else last
            return judgement.judge(self.model, self.predictions(source, since, last), first, limits)

        pieces = cut(start, stop, _JUDGED_PIECE, start) or [(start, start)]
        return _joined(list(in_order(judged, pieces, progress=progress)))

    def advise_rows(
        self,
        dataset: "Dataset",
        split: str | None = None,
        workers: int | None = None,
        limits: OperatingLimits = DEFAULT_LIMITS,
    ) -> "pd.DataFrame":
        """Return the columns of `timeline` for each of `dataset.rows(split)`, reading no log."""
        import pandas as pd

        rows = dataset.rows(split, ["log", "tick"])
        if rows.empty:
            raise InputError(f"{dataset.path} has no {split} rows.")
        if not all(self.knows(dataset.logs[log].vessel) for log in rows["log"].unique()):
            raise InputError(f"{dataset.path}: {wording.OTHER_VESSEL}")

        columns = [*self._columns, *(features.PEAKS.values() if dataset.checks_position else ())]

        def judged(piece: pd.DataFrame) -> Columns:
            log, ticks = int(piece["log"].iloc[0]), piece["tick"].to_numpy()
            first, last = int(ticks[0]), int(ticks[-1])
            frame = dataset.minutes(log, first - judgement.LOOK_BACK, last + 1, columns)
            minutes = self._predict({name: frame[name].to_numpy() for name in frame})
            advice = judgement.judge(self.model, minutes, first, limits)
            wanted = np.searchsorted(advice["tick"], ticks)
            return {name: column[wanted] for name, column in advice.items()}

        pieces = [piece for _, piece in rows.groupby(["log", rows["tick"] // _JUDGED_PIECE])]
        return pd.DataFrame(_joined(list(in_order(judged, pieces, workers))), index=rows.index)

    def predictions(self, source: Source, start: int, stop: int) -> Columns:
        """Return the features and probabilities of the minutes that have an hour's history."""
        ready = clip([(a + features.LOOK_BACK, b) for a, b in source.spans], start, stop)
        pieces = [piece for a, b in ready for piece in cut(a, b, _FEATURE_PIECE, a)] or [(0, 0)]
        return self._predict(_joined([features.minutes(source, *piece) for piece in pieces]))

    def _predict(self, minutes: Columns) -> Columns:
        if self.trust_position:
            minutes = minutes | {"guards": minutes["guards"] & ~np.uint32(Guard.UNCONFIRMED)}
        return judgement.predict(self.model, minutes)


class Watch:
    """Advises on one source, and remembers the minutes that it has worked out.

    The network runs once a minute, and between minutes only the guards do. Use a watch from one
    thread at a time.
    """

    def __init__(self, advisor: Advisor, source: Source) -> None:
        self._advisor, self._source = advisor, source
        self._limits = DEFAULT_LIMITS
        self._known = advisor.knows(source.vessel)
        self._minutes = advisor.predictions(source, 0, 0)
        self._held: Span = (0, 0)  # the time that `_minutes` cover
        self._latest: Advice | None = None  # at a whole minute

    def advise(self, time: Time | int, limits: OperatingLimits = DEFAULT_LIMITS) -> Advice:
        """Return the advice at `time`, a UTC time or a tick, under the operating `limits`."""
        if limits != self._limits:
            self._limits, self._latest = limits, None
        source, tick = self._source, as_tick(time)
        span = span_at(source, tick)
        if span is None:
            return wording.no_advice(tick, wording.NO_DATA)
        minute = tick - tick % MINUTE
        if not self._known or minute < span[0] + features.LOOK_BACK:
            reason = wording.WARMING_UP if self._known else wording.OTHER_VESSEL
            return wording.no_advice(tick, reason, self._inspect(minute - MINUTE + 1, tick + 1))
        if self._latest is None or self._latest.tick != minute:
            self._latest = self._judge(minute)
        return wording.guarded(self._latest, tick, self._inspect)

    def _inspect(self, start: int, stop: int) -> list[Finding]:
        found = guards.findings(self._source, start, stop, self._limits)
        trusted = Guard.UNCONFIRMED if self._advisor.trust_position else None
        return [finding for finding in found if finding.guard is not trusted]

    def _judge(self, minute: int) -> Advice:
        model, minutes = self._advisor.model, self._up_to(minute)
        judged = judgement.judge(model, minutes, minute, self._limits)
        row = {name: column.item() for name, column in judged.items()}
        vote = judgement.explain(model, minutes)
        return wording.worded(model, minutes, row, vote, self._inspect)

    def _up_to(self, minute: int) -> Columns:
        """Return the minutes that a verdict rests on, working out only those not yet held."""
        start, stop = minute - judgement.LOOK_BACK, minute + 1
        first, last = np.clip(self._held, start, stop).tolist()
        kept = slice(*np.searchsorted(self._minutes["tick"], [first, last]))
        self._minutes = _joined(
            [
                self._advisor.predictions(self._source, start, first),
                {name: column[kept] for name, column in self._minutes.items()},
                self._advisor.predictions(self._source, last, stop),
            ]
        )
        self._held = start, stop
        return self._minutes


def _joined(parts: list[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
