"""Tell which sensors the readings come from, and give each one's value at any tick."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from weather_data import spans
from weather_data.clock import SECOND, STEP
from weather_data.spans import Span
from weather_data.variables import Ticks

from ..nmea.decoder import Readings, Signal
from ..nmea.geodesy import Points
from ..nmea.sentences import READERS, Quantity
from .store import Series, Store, covering

_MISSED = 2.5  # A reading counts for this many of the sensor's intervals, so one may be missed.
BRIDGED = 2.5, 6.0  # s, the least and the most that is bridged between positions or headings
_HELD = 2.5, 6 * 3600.0  # s, the least and the most for which any other reading holds
_HELD_UNTIL_CHANGED = 30.0  # s; PDPWC comes on each change, and otherwise every 10 s.
_DATE = re.compile(r"(19|20)\d\d-?[01]\d-?[0-3]\d([-_T ]?\d\d([-:]?\d\d){0,2}(?!\d))?")


@dataclass(eq=False)
class Sensor:
    """One sensor's readings of one quantity, from one file or from several that follow on."""

    store: Store
    series: list[Series]
    label: str = ""  # what tells it from the others, if anything does

    @property
    def signal(self) -> Signal:
        return self.series[0].signal

    @property
    def is_receiver(self) -> bool:
        """Whether it gives a place of its own, as GNSS does."""
        return self.signal.quantity == Quantity.POSITION

    @property
    def covered(self) -> list[Span]:
        """The ticks in which it gives valid readings, with short gaps closed."""
        return covering(*(each.covered for each in self.series))

    @cached_property
    def interval(self) -> float:
        """The usual seconds between its readings."""
        steps = np.diff(np.unique(self.series[0].opening.time))
        return float(np.median(steps)) if len(steps) else STEP

    @property
    def bridged(self) -> float:
        """The longest time between two readings that is interpolated, in seconds."""
        return float(np.clip(_MISSED * self.interval, *BRIDGED))

    def read(self, start: float, stop: float) -> Readings:
        """Return its readings between two times, in seconds since 1970."""
        return self.store.read(self.series, start, stop)

    def interpolated(
        self, ticks: Ticks, convert: Callable[[Points], Points] = np.asarray
    ) -> Points:
        """Return its readings at `ticks`, interpolated after `convert`. A gap gives NaN."""
        longest = self.bridged
        time, value, before = self._around(ticks, longest)
        value = convert(value)
        gap, since = time[before + 1] - time[before], ticks * STEP - time[before]
        on_the_way = value[before] + since / gap * (value[before + 1] - value[before])
        return np.where(since == 0, value[before], np.where(gap <= longest, on_the_way, np.nan))

    def held(self, ticks: Ticks) -> Points:
        """Return its latest reading at each of `ticks`, or NaN if that is too old."""
        longest = float(np.clip(_MISSED * self.interval, *_HELD))
        longest = _HELD_UNTIL_CHANGED if self.signal.kind == "PDPWC" else longest
        time, value, before = self._around(ticks, longest)
        return np.where(ticks * STEP - time[before] <= longest, value[before], np.nan)

    def _around(self, ticks: Ticks, reach: float) -> tuple[np.ndarray, Points, np.ndarray]:
        """Return the readings within `reach` (s) of `ticks`, and the last one up to each tick."""
        start, stop = ticks[0] / SECOND - reach, ticks[-1] / SECOND + reach
        time, value = self.read(start, stop)
        time, value = np.r_[start - 1, time, stop + 1], np.r_[np.nan, value, np.nan]
        return time, value, np.searchsorted(time, ticks * STEP, "right") - 1


def find_sensors(store: Store) -> dict[str, list[Sensor]]:
    """Return the sensors of each quantity that has a valid reading, in the order of the files."""
    valid = [each for each in store.series.values() if each.valid]
    senders = _grouped(valid, lambda each: (each.file, each.signal.name, each.signal.quantity))
    chosen = [each for sent in senders for each in _of_the_best_kind(sent)]
    files = list(dict.fromkeys(file for file, _ in store.series))
    found = defaultdict(list)
    for alike in _grouped(chosen, lambda each: each.signal._replace(kind="", checked=True)):
        for series in _following_on(alike):
            found[series[0].signal.quantity].append(Sensor(store, series))
    for sensors in found.values():
        sensors.sort(key=lambda sensor: files.index(sensor.series[0].file))
        names = [sensor.signal.name for sensor in sensors]
        for sensor, name in zip(sensors, names, strict=True):
            own = name if name and names.count(name) == 1 else _own_words(sensor, files) or name
            sensor.label = f"{own} {sensor.signal.part}".strip()
    return dict(found)


def fullest(sensors: list[Sensor]) -> Sensor:
    """Return the first of the `sensors` that cover the most time."""
    return max(sensors, key=lambda sensor: spans.length(sensor.covered))


def _grouped(series: Iterable[Series], key: Callable[[Series], Hashable]) -> list[list[Series]]:
    groups = defaultdict(list)
    for each in series:
        groups[key(each)].append(each)
    return list(groups.values())


def _of_the_best_kind(sent: list[Series]) -> list[Series]:
    """Choose among the kinds of sentence in which one sender gives one quantity.

    A sentence without a checksum has been cut short, unless most of them have none.
    """
    checked = 2 * sum(each.valid for each in sent if each.signal.checked)
    checked_is_usual = checked >= sum(each.valid for each in sent)
    sent = [each for each in sent if each.signal.checked == checked_is_usual]
    longest = max(spans.length(each.covered) for each in sent)
    lasting = {each.signal.kind for each in sent if 2 * spans.length(each.covered) >= longest}
    best = next(kind for kind in (*READERS, "") if kind in lasting)
    return [each for each in sent if each.signal.kind == best]


def _following_on(alike: list[Series]) -> list[list[Series]]:
    """Join the files of one sensor: those that do not overlap, or else differ only in a date."""

    def follow_on(series: list[Series]) -> bool:
        series.sort(key=lambda each: each.covered[0])
        overlaps = (a.covered[-1][1] - b.covered[0][0] for a, b in pairwise(series))
        return all(overlap <= 5 * SECOND for overlap in overlaps)

    if follow_on(alike):
        return [alike]
    by_name = _grouped(alike, lambda each: _DATE.sub("", Path(each.file).name))
    return [
        part
        for files in by_name
        for part in ([files] if follow_on(files) else [[f] for f in files])
    ]


def _own_words(sensor: Sensor, files: list[str]) -> str:
    """Return the words in the name of the sensor's file that not all `files` share."""

    def words(file: str) -> list[str]:
        return re.findall(r"[^\W_]+", _DATE.sub(" ", Path(file).name))

    shared = set.intersection(*(set(words(file)) for file in files))
    return " ".join(word for word in words(sensor.series[0].file) if word not in shared)
