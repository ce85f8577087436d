"""The advisor: a pure function of a model and the last 30 days of a log."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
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
from ..bridge.limits import OperatingLimits
from ..dataset.tracks import WAIVED_GUARDS
from ..drift import FORECASTS, INNER_RING, check_circle
from ..predictor import cases
from ..predictor.model import BUNDLED, Model, load_model
from . import judgement, record, rule, score, wording
from .verdict import Advice

if TYPE_CHECKING:
    import pandas as pd

    from ..dataset.dataset import Dataset

Columns = dict[str, NDArray[Any]]

# A `Watch` reads this far back as it follows a live run. It keeps the ship's older record itself.
LOOK_BACK = rule.RECALL + judgement.LOOK_BACK + record.BLOCK + features.LOOK_BACK

_FEATURE_PIECE = DAY
_JUDGED_PIECE = 32 * DAY
_JUDGED_BY = "drift_now", "drift_soon", "drift_peak_60", "group_share"


class Advisor:
    """Says whether the operator may leave the desk, how certain that is, and why.

    Args:
        model: the drift predictor and its past cases.
        trust_position: grant leave on one position and heading, although no second principle or
            gyro confirms them and other channels may be absent. A slow fault then goes unseen.
        watch_circle: the radius that the vessel must stay within, from 2 to 10 m.
        own_record: learn from how the last 30 days' forecasts for this ship turned out.
    """

    def __init__(
        self,
        model: Model,
        trust_position: bool = False,
        watch_circle: float = INNER_RING,
        own_record: bool = True,
    ) -> None:
        check_circle(watch_circle, model.header.edges)
        self.model, self.trust_position = model, trust_position
        self.watch_circle, self.own_record = float(watch_circle), own_record
        self.risk = model.header.risk  # "may leave" is withdrawn above this risk
        self.limits = OperatingLimits.at_circle(watch_circle)  # unless others are given
        used = *model.header.inputs, *model.memory.names, *model.header.settings_seen
        self._columns = list(dict.fromkeys([*cases.COLUMNS, *_JUDGED_BY, *used]))
        self._judge = judgement.Judge(model, self.watch_circle, trust_position, own_record)
        self._latest_archive: record.Archive | None = None

    @classmethod
    def load(
        cls,
        path: str | Path | None = None,
        *,
        trust_position: bool = False,
        watch_circle: float = INNER_RING,
        own_record: bool = True,
    ) -> Advisor:
        """Load the model that `dpwatch train` wrote to `path`, or else the bundled one.

        The other arguments are as for the class.
        """
        model = load_model(BUNDLED if path is None else path)
        advisor = cls(model, trust_position, watch_circle, own_record)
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
        """Whether the model was trained for `vessel` or her like. If not, she gets no advice."""
        return self.model.unfamiliar_vessel(vessel) is None

    def trained_on_weather(self, digest: str | None) -> list[Span]:
        """Return the ticks that training saw of the weather records with this `digest`."""
        logs = self.model.header.logs
        return join(span for log in logs if log.weather == digest for span in log.spans)

    def trained_on(self, log: Log) -> list[Span]:
        """Return the ticks of `log` whose weather training saw, with any seed."""
        return clip(self.trained_on_weather(log.weather_digest), log.start, log.stop)

    def advise(
        self, source: Source, time: Time | int, limits: OperatingLimits | None = None
    ) -> Advice:
        """Return the advice at one moment. For many moments, `watch` is quicker.

        Args:
            source: a log, a live run or a recording.
            time: a UTC time as ISO text or a datetime, or a tick.
            limits: the operating limits. Passing one for a warning or an alarm withdraws leave.
                By default they are the usual ones, with those on position scaled to the circle.
        """
        return self.watch(source).advise(time, limits)

    def watch(self, source: Source) -> Watch:
        """Return a `Watch`, which advises on `source` and reuses its work between moments."""
        return Watch(self, source)

    def timeline(
        self,
        source: Source,
        start: Time | int | None = None,
        stop: Time | int | None = None,
        progress: Callable[[float, float], None] | None = None,
        limits: OperatingLimits | None = None,
        with_features: bool = False,
    ) -> Columns:
        """Return the advice at each whole minute that has an hour of samples before it.

        Args:
            source: a log, a live run or a recording.
            start, stop: UTC times or ticks, by default the source's own. `stop` is excluded.
            progress: called with the pieces done and the pieces in all.
            limits: the operating limits, as for `advise`.
            with_features: also return the features that each minute's advice rests on.

        Returns:
            An array for each column, such as `tick`, `verdict`, `may_leave`, `risk`, `level`
            and `guards`. The figures are NaN where a needed reading is missing.
        """
        start = source.start if start is None else max(as_tick(start), source.start)
        stop = source.stop if stop is None else min(as_tick(stop), source.stop)
        if not self.knows(source.vessel):
            stop = start

        archive, live = self._archive(source), _is_live(source)

        def judged(piece: Span) -> Columns:
            first, last = piece
            since = _block_before(first)
            minutes, earlier = self._features(source, since if first < last else last, last), []
            if self.own_record and first < last:
                archive.keep(minutes, since, last)
                earlier = archive.before(since)
            advice = self._judge.judge(minutes, first, limits or self.limits, earlier, live).columns
            own = slice(np.searchsorted(minutes["tick"], first), None)
            return cases.rows_of(minutes, own) | advice if with_features else advice

        pieces = cut(start, stop, _JUDGED_PIECE, start) or [(start, start)]
        return cases.joined(list(in_order(judged, pieces, progress=progress)))

    def advise_minutes(
        self,
        minutes: cases.Columns,
        start: int | None = None,
        limits: OperatingLimits | None = None,
    ) -> Columns:
        """Return the columns of `timeline` for features that are already worked out.

        Args:
            minutes: the columns of `agent.features.minutes` for one log, at this watch circle.
            start: the first tick to advise on. Earlier minutes serve only as the past.
            limits: the operating limits, as for `advise`.
        """
        start = int(minutes["tick"].min(initial=2**62)) if start is None else start
        return self._judge.judge(minutes, start, limits or self.limits).columns

    def advise_rows(
        self,
        dataset: Dataset,
        split: str | None = None,
        workers: int | None = None,
        limits: OperatingLimits | None = None,
    ) -> pd.DataFrame:
        """Return the columns of `timeline` for each of `dataset.rows(split)`.

        A dataset holds the guards of the 5 m circle. For any other circle its logs are read.
        """
        return self.advise_forecasts(dataset, split, [None], workers, limits)[0]

    def advise_forecasts(
        self,
        dataset: Dataset,
        split: str | None,
        forecasts: Sequence[NDArray[np.floating] | None],
        workers: int | None = None,
        limits: OperatingLimits | None = None,
    ) -> list[pd.DataFrame]:
        """Return what `advise_rows` gives with each of `forecasts` in place of the network's.

        A forecast holds the class probabilities of each of `dataset.rows(split)`, and None stands
        for the network's own. The network still forecasts the minutes before and between those
        rows, on which the rule and the ship's record also rest.
        """
        import pandas as pd

        pieces = _pieces(dataset, split)
        if any(each is None for each in forecasts):
            self._check_suits(dataset, pieces)

        def judged(piece: pd.DataFrame) -> list[Columns]:
            ticks = piece["tick"].to_numpy()
            first, last = int(ticks[0]), int(ticks[-1])
            since = first - rule.LOOK_BACK - record.SPAN
            minutes = self._stored(dataset, int(piece["log"].iloc[0]), since, last + 1)
            advised = []
            for forecast in forecasts:
                given = {} if forecast is None else _placed(forecast[piece.index], ticks, minutes)
                advice = self.advise_minutes(minutes | given, first, limits)
                advised.append(cases.rows_of(advice, np.searchsorted(advice["tick"], ticks)))
            return advised

        by_forecast = zip(*in_order(judged, pieces, workers), strict=True)
        return [pd.DataFrame(cases.joined(parts)) for parts in by_forecast]

    def forecast_rows(
        self, dataset: Dataset, split: str | None = None, workers: int | None = None
    ) -> NDArray[np.float32]:
        """Return the network's class probabilities for each of `dataset.rows(split)`, before ICM.

        They are NaN where a needed reading is missing.
        """

        def forecast(piece: pd.DataFrame) -> NDArray[np.float32]:
            log, ticks = int(piece["log"].iloc[0]), piece["tick"].to_numpy()
            minutes = self._stored(dataset, log, int(ticks[0]), int(ticks[-1]) + 1)
            rows = np.searchsorted(minutes["tick"], ticks)
            return self._judge.forecast(cases.rows_of(minutes, rows))

        pieces = _pieces(dataset, split)
        self._check_suits(dataset, pieces)
        return np.concatenate(list(in_order(forecast, pieces, workers)))

    def _check_suits(self, dataset: Dataset, pieces: Sequence[pd.DataFrame]) -> None:
        """Refuse a dataset if the model is not made for its track, or for a vessel in `pieces`."""
        for log in sorted({piece["log"].iloc[0] for piece in pieces}):
            if reason := self.model.unfamiliar_vessel(dataset.logs[log].vessel):
                raise InputError(f"{dataset.path}: {reason} Train one with `dpwatch train`.")
        header = self.model.header
        lacked = set(header.inputs) - set(dataset.features)
        if dataset.track == "position" and lacked and not header.optional:
            raise InputError(
                "This model needs all sensors, so it cannot forecast on the track 'position'. "
                "Train one with `dpwatch train --track position`."
            )

    def _stored(self, dataset: Dataset, log: int, start: int, stop: int) -> Columns:
        """Return the minutes of one of a dataset's logs, with the guards of this watch circle."""
        if self.watch_circle != INNER_RING:
            minutes = self._features(dataset.source(log), start, stop)
            return minutes | {"guards": minutes["guards"] & ~WAIVED_GUARDS[dataset.track]}
        columns = [*self._columns, *(features.PEAKS.values() if dataset.checks_position else ())]
        frame = dataset.minutes(log, start, stop, [*columns, "lacking"])
        return {name: frame[name].to_numpy() for name in frame}

    def _features(self, source: Source, start: int, stop: int) -> Columns:
        """Return the features of the minutes that have an hour's history."""
        ready = clip([(a + features.LOOK_BACK, b) for a, b in source.spans], start, stop)
        pieces = [piece for a, b in ready for piece in cut(a, b, _FEATURE_PIECE, a)] or [(0, 0)]
        return cases.joined([features.minutes(source, *each, self.watch_circle) for each in pieces])

    def _archive(self, source: Source) -> record.Archive:
        """Return an archive of the ship's record. A log never changes, so the latest is kept."""
        archive = self._latest_archive
        if archive is None or archive.source is not source:
            archive = record.Archive(source, partial(self._features, source), self.watch_circle)
        if isinstance(source, Log):
            self._latest_archive = archive
        return archive


class Watch:
    """Advises on one source, and remembers the minutes and the ship's record that it has read.

    The forecast is made once a minute, and between minutes only the guards run. Use a watch from
    one thread at a time.
    """

    def __init__(self, advisor: Advisor, source: Source) -> None:
        self._advisor, self._source, self._limits = advisor, source, advisor.limits
        self._stranger = advisor.model.unfamiliar_vessel(source.vessel)
        self._archive = advisor._archive(source)
        self._minutes = advisor._features(source, 0, 0)
        self._held: Span = (0, 0)  # the time that `_minutes` cover
        self._latest: Advice | None = None  # at a whole minute
        self._score: tuple[int, score.ShipScore] | None = None  # and the quarter hour that it is at

    def advise(self, time: Time | int, limits: OperatingLimits | None = None) -> Advice:
        """Return the advice at `time`, a UTC time or a tick, under the operating `limits`."""
        limits = limits or self._advisor.limits
        if limits != self._limits:
            self._limits, self._latest = limits, None
        tick, circle, cap = as_tick(time), self._advisor.watch_circle, self._advisor.risk
        advice = replace(self._advise(tick), watch_circle=circle, cap=cap)
        if self._source.simulated:
            return advice
        hypothetical = not _is_live(self._source)
        return replace(advice, real_ship=True, hypothetical=hypothetical, score=self._scored(tick))

    def _scored(self, tick: int) -> score.ShipScore | None:
        """Score the forecast on the quarters of an hour that have ended by `tick`."""
        now = min(tick, self._source.stop - 1) // cases.SLOT * cases.SLOT
        if self._stranger:
            return None
        if self._score is None or self._score[0] != now:
            judge, since = self._advisor._judge, _block_before(now - rule.RECALL + MINUTE)
            latest = record.quarters_in(self._between(since, now + 1))
            past = cases.joined([latest, *self._archive.quarters(since)])
            past = cases.rows_of(past, past["tick"] >= now - record.SPAN)
            risk, drift = judge.forecast(past)[:, 1:].sum(axis=1), past["drift_next"].max(axis=1)
            self._score = now, score.scored(risk, drift, judge.circle, judge.cap)
        return self._score[1]

    def _advise(self, tick: int) -> Advice:
        span = span_at(self._source, tick)
        if span is None:
            return wording.no_advice(tick, wording.NO_DATA)
        minute = tick - tick % MINUTE
        if self._stranger or minute < span[0] + features.LOOK_BACK:
            found = self._inspect(minute - MINUTE + 1, tick + 1)
            reason = (
                f"{self._stranger} {wording.OWN_MODEL}" if self._stranger else wording.WARMING_UP
            )
            advice = wording.no_advice(tick, reason, found)
            return replace(advice, unfamiliar=bool(self._stranger))
        if self._latest is None or self._latest.tick != minute:
            self._latest = self._judged(minute)
        return wording.guarded(self._latest, tick, self._inspect)

    def _inspect(self, start: int, stop: int) -> list[Finding]:
        advisor = self._advisor
        found = guards.findings(self._source, start, stop, self._limits, advisor.watch_circle)
        trusted = Guard.UNCONFIRMED if advisor.trust_position else None
        return [finding for finding in found if finding.guard is not trusted]

    def _judged(self, minute: int) -> Advice:
        judge, first = self._advisor._judge, minute - rule.RECALL + MINUTE
        since = _block_before(first)
        minutes = self._between(since, minute + 1)
        earlier = self._archive.before(since) if self._advisor.own_record else []
        judged = judge.judge(minutes, first, self._limits, earlier, _is_live(self._source))
        return wording.worded(judge, self._source.vessel, minutes, judged, self._inspect)

    def _between(self, start: int, stop: int) -> Columns:
        """Return the minutes from `start` to `stop`, working out only those not yet held."""
        first, last = np.clip(self._held, start, stop).tolist()
        kept = slice(*np.searchsorted(self._minutes["tick"], [first, last]))
        self._minutes = cases.joined(
            [
                self._advisor._features(self._source, start, first),
                cases.rows_of(self._minutes, kept),
                self._advisor._features(self._source, last, stop),
            ]
        )
        self._held = start, stop
        return self._minutes


def _is_live(source: Source) -> bool:
    """Whether someone may be keeping watch by `source`. Only a stored log is surely in the past."""
    return not isinstance(source, Log)


def _pieces(dataset: Dataset, split: str | None) -> list[pd.DataFrame]:
    """Return the `log` and `tick` of a split's rows, in pieces of one log and at most a month."""
    rows = dataset.rows(split, ["log", "tick"])
    if rows.empty:
        raise InputError(f"{dataset.path} has no {split} rows.")
    return [piece for _, piece in rows.groupby(["log", rows["tick"] // _JUDGED_PIECE])]


def _placed(forecast: NDArray[np.floating], ticks: NDArray[np.int64], minutes: Columns) -> Columns:
    """Return the `forecast` at `ticks` as columns for `minutes`, with NaN at the other minutes."""
    columns = np.full((len(FORECASTS), len(minutes["tick"])), np.nan, np.float32)
    columns[:, np.searchsorted(minutes["tick"], ticks)] = forecast.T
    return dict(zip(FORECASTS, columns, strict=True))


def _block_before(tick: int) -> int:
    """Return where the minutes for a verdict at `tick` begin. The archive gives what is older."""
    return (tick - judgement.LOOK_BACK) // record.BLOCK * record.BLOCK
