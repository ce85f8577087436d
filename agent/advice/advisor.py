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
from dpsim.log.source import span_at
from dpsim.parallel import in_order
from weather_data import InputError
from weather_data.clock import MINUTE, Time, to_tick
from weather_data.spans import Span, clip, cut, join

from .. import features
from ..bridge import guards
from ..bridge.findings import NOT_RECORDED, Finding, Guard
from ..bridge.limits import OperatingLimits
from ..dataset.header import weather_of
from ..drift import INNER_RING, check_circle
from ..features import Columns
from ..predictor import cases
from ..predictor.model import BUNDLED, Model, load_model
from . import judgement, record, rule, wording
from .score import Scorekeeper
from .verdict import Advice

if TYPE_CHECKING:
    import pandas as pd

    from ..dataset.dataset import Dataset

# A `Watch` reads this far back as it follows a live run. It keeps the ship's older record itself.
LOOK_BACK = rule.RECALL + judgement.LOOK_BACK + record.BLOCK + features.LOOK_BACK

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
        self.columns = list(dict.fromkeys([*cases.COLUMNS, *_JUDGED_BY, *used]))
        self.judge = judgement.Judge(model, self.watch_circle, trust_position, own_record)
        self._latest_archive: record.Archive | None = None
        self._latest_scorekeeper: Scorekeeper | None = None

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
        if unknown := set(advisor.columns) - {*features.NAMES, *cases.COLUMNS}:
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
        return clip(self.trained_on_weather(weather_of(log)), log.start, log.stop)

    def advise(self, source: Source, time: Time, limits: OperatingLimits | None = None) -> Advice:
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
        start: Time | None = None,
        stop: Time | None = None,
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
        start = source.start if start is None else max(to_tick(start), source.start)
        stop = source.stop if stop is None else min(to_tick(stop), source.stop)
        if not self.knows(source.vessel):
            stop = start

        archive, live = self.archive(source), _is_live(source)

        def judged(piece: Span) -> Columns:
            first, last = piece
            since = _block_before(first)
            minutes, earlier = self.minutes(source, since if first < last else last, last), []
            if self.own_record and first < last:
                archive.keep(minutes, since, last)
                earlier = archive.before(since)
            advice = self.judge.judge(minutes, first, limits or self.limits, earlier, live).columns
            own = slice(np.searchsorted(minutes["tick"], first), None)
            return cases.rows_of(minutes, own) | advice if with_features else advice

        pieces = cut(start, stop, judgement.PIECE, start) or [(start, start)]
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
        return self.judge.judge(minutes, start, limits or self.limits).columns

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
        from .rows import advise_forecasts  # Only datasets need pandas, which is slow to load.

        return advise_forecasts(self, dataset, split, forecasts, workers, limits)

    def forecast_rows(
        self, dataset: Dataset, split: str | None = None, workers: int | None = None
    ) -> NDArray[np.float32]:
        """Return the network's class probabilities for each of `dataset.rows(split)`, before ICM.

        They are NaN where a needed reading is missing.
        """
        from .rows import forecast_rows

        return forecast_rows(self, dataset, split, workers)

    def minutes(self, source: Source, start: int, stop: int) -> Columns:
        """Return the features of each minute in the ticks [start, stop) with an hour before it."""
        ready = clip([(a + features.LOOK_BACK, b) for a, b in source.spans], start, stop)
        parts = [features.minutes(source, *each, self.watch_circle) for each in ready or [(0, 0)]]
        return cases.joined(parts)

    def archive(self, source: Source) -> record.Archive:
        """Return an archive of the ship's record. A log never changes, so the latest is kept."""
        archive = self._latest_archive
        if archive is None or archive.source is not source:
            archive = record.Archive(source, partial(self.minutes, source), self.watch_circle)
        if isinstance(source, Log):
            self._latest_archive = archive
        return archive

    def scorekeeper(self, source: Source) -> Scorekeeper:
        """Return what scores the forecast on `source`. That of the latest log is kept too."""
        keeper = self._latest_scorekeeper
        if keeper is None or keeper.source is not source:
            keeper = Scorekeeper(source, partial(self.minutes, source), self.judge)
        if isinstance(source, Log):
            self._latest_scorekeeper = keeper
        return keeper


class Watch:
    """Advises on one source, and remembers the minutes and the ship's record that it has read.

    The forecast is made once a minute, and between minutes only the guards run. Use a watch from
    one thread at a time.
    """

    def __init__(self, advisor: Advisor, source: Source) -> None:
        self._advisor, self._source, self._limits = advisor, source, advisor.limits
        self._stranger = advisor.model.unfamiliar_vessel(source.vessel)
        self._archive = advisor.archive(source)
        self._minutes = advisor.minutes(source, 0, 0)
        self._held: Span = (0, 0)  # the time that `_minutes` cover
        self._latest: Advice | None = None  # at a whole minute
        self._scorekeeper = advisor.scorekeeper(source)

    def advise(self, time: Time, limits: OperatingLimits | None = None) -> Advice:
        """Return the advice at `time`, a UTC time or a tick, under the operating `limits`."""
        limits = limits or self._advisor.limits
        if limits != self._limits:
            self._limits, self._latest = limits, None
        tick, circle, cap = to_tick(time), self._advisor.watch_circle, self._advisor.risk
        advice = replace(self._advise(tick), watch_circle=circle, cap=cap)
        if self._source.simulated:
            return advice
        hypothetical = not _is_live(self._source)
        score = None if self._stranger else self._scorekeeper.at(tick)
        return replace(advice, real_ship=True, hypothetical=hypothetical, score=score)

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
        if advisor.model.predictor.needs_any(int(self._minutes["lacking"][-1:].sum())):
            found = [
                f._replace(guard=Guard.MISSING) if f.cause == NOT_RECORDED else f for f in found
            ]
        trusted = Guard.UNCONFIRMED if advisor.trust_position else None
        return [finding for finding in found if finding.guard is not trusted]

    def _judged(self, minute: int) -> Advice:
        judge, first = self._advisor.judge, minute - rule.RECALL + MINUTE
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
                self._advisor.minutes(self._source, start, first),
                cases.rows_of(self._minutes, kept),
                self._advisor.minutes(self._source, last, stop),
            ]
        )
        self._held = start, stop
        return self._minutes


def _is_live(source: Source) -> bool:
    """Whether someone may be keeping watch by `source`. Only a stored log is surely in the past."""
    return not isinstance(source, Log)


def _block_before(tick: int) -> int:
    """Return where the minutes for a verdict at `tick` begin. The archive gives what is older."""
    return (tick - judgement.LOOK_BACK) // record.BLOCK * record.BLOCK
