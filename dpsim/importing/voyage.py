"""A ship's voyage: the time with fixes, her stations, and the setpoint at every tick."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from weather_data import InputError, spans
from weather_data.clock import DAY, HOUR, MINUTE, SECOND, to_text
from weather_data.spans import Span
from weather_data.variables import Ticks

from ..log.channels import Status, has_bits
from ..log.layout import Piece, Segment
from ..nmea.geodesy import Points, offset_of, place_of
from ..nmea.sentences import Quantity
from .installation import Installation
from .sampler import Judged, Sampler
from .stations import TRACK_STEP, Stay, Track, declare_deliberate, find_stays, value_at

LONGEST = 1100 * DAY  # from a log's first fix to its last
_LEAD_IN = 10 * MINUTE  # The vote settles for this long before a segment of the log.
SETPOINT_JUMP = 2.0  # m; a setpoint that moves further at once begins a new station


@dataclass(frozen=True)
class Voyage:
    """All that decides the samples. Each of `setpoints` holds from its tick in `since`."""

    ship: Installation
    covered: list[Span]
    stays: list[Stay]
    since: Ticks
    setpoints: Points

    def pieces(self, segment: Segment) -> Iterator[Piece]:
        """Yield the samples of `segment`, an hour at a time."""
        on_station = [(each.start, each.stop) for each in self.stays]
        for start, stop in spans.clip(self.covered, segment.start - _LEAD_IN, segment.stop):
            for first, judged in _sampled(self.ship, start, stop, segment.start):
                ticks = first + np.arange(len(judged.places["gps"]))
                setpoint = value_at(self.since, self.setpoints, ticks)
                off_station = ~spans.contains(on_station, ticks)
                off_station |= has_bits(judged.samples.get("status", 0), Status.OFF_STATION)
                if first >= segment.start:
                    yield Piece(
                        first, judged.measured_from(setpoint, self.setpoints[0], off_station)
                    )

    def breaks(self) -> list[int]:
        """Return the ticks that no feature or label may reach across."""
        ticks = {each.stop for each in self.stays if each.ending == "deliberate"}
        for before, stay in zip([None, *self.stays], self.stays, strict=False):
            setpoints = value_at(self.since, self.setpoints, np.array([stay.start - 1, stay.start]))
            came_back = before and before.ending == "unexplained"
            if not came_back or abs(offset_of(*setpoints)) > SETPOINT_JUMP:
                ticks.add(stay.start)
        return sorted(ticks)


def _sampled(
    ship: Installation, start: int, stop: int, counted_from: int
) -> Iterator[tuple[int, Judged]]:
    """Yield the first tick and the samples of each hour. The hours are `counted_from` a tick."""
    sampler = Sampler(ship)
    for first, last in spans.cut(start, stop, HOUR, counted_from):
        yield first, sampler.take(first, last)


def find_voyage(ship: Installation, deliberate: list[int] | None) -> Voyage:
    """Find her stations. `deliberate` has the ticks of departures that were meant; None is all."""
    covered = _whole_minutes(ship)
    orders = _setpoint_changes(ship, covered)
    tracks = [_track(ship, span, orders) for span in covered]
    stays = declare_deliberate([stay for each in tracks for stay in find_stays(each)], deliberate)
    if orders:
        given = np.isfinite(orders[1])
        since, setpoints = orders[0][given], orders[1][given]
    else:
        since, setpoints = np.array([s.start for s in stays]), np.array([s.setpoint for s in stays])
    if not len(setpoints):
        places = np.concatenate([each.places for each in tracks])
        since, setpoints = np.zeros(1, int), np.r_[places[np.isfinite(places)], 0][:1]
    return Voyage(ship, covered, stays, since, setpoints)


def _whole_minutes(ship: Installation) -> list[Span]:
    """Return the time with fixes. A few that lie far from all others have a wrong time."""
    covered = [span for span in ship.covered if span[1] - span[0] >= MINUTE] or ship.covered[:1]
    if strays := len(ship.covered) - len(covered):
        ship.notes.append(f"Left out: {strays:,} stretches of fixes that last under a minute.")
    start, stop = covered[0][0], covered[-1][1]
    if stop - start > LONGEST:
        raise InputError(
            f"The fixes run from {to_text(start)} to {to_text(stop)}, and a log holds "
            f"{LONGEST // DAY:,} days at most. Import fewer files at a time, or mend their dates."
        )
    return [(a // MINUTE * MINUTE, -(-b // MINUTE) * MINUTE) for a, b in covered]


def _setpoint_changes(ship: Installation, covered: list[Span]) -> tuple[Ticks, Points] | None:
    """Return each tick at which the files change the setpoint, and to what; NaN for none."""
    if not (sensor := ship.orders.get(Quantity.SETPOINT)):
        return None
    since, places = [np.zeros(1, np.int64)], [np.full(1, np.nan, complex)]
    days = spans.cut(covered[0][0], covered[-1][1], DAY, 0)
    for start, stop in [(0, days[0][0]), *days]:
        time, place = sensor.read(start / SECOND, (stop - 0.001) / SECOND)
        before = np.r_[places[-1][-1], place][:-1]
        if (changed := (place != before) & np.isfinite([place, before]).any(axis=0)).any():
            since.append(np.ceil(time[changed] * SECOND).astype(np.int64))
            places.append(place[changed])
    return np.concatenate(since), np.concatenate(places)


def _track(ship: Installation, span: Span, orders: tuple[Ticks, Points] | None) -> Track:
    means = [_means(judged.places["gps"]) for _, judged in _sampled(ship, *span, span[0])]
    ends = np.arange(*span, TRACK_STEP) + TRACK_STEP - 1
    released, setpoints = np.zeros(len(ends), bool), None
    if orders:
        since, places = orders
        setpoints = value_at(since, places, ends)
        jumps = since[1:][abs(offset_of(places[1:], places[:-1])) > SETPOINT_JUMP]
        released = np.isnan(setpoints) | np.isin(ends // TRACK_STEP, jumps // TRACK_STEP)
    if flag := ship.orders.get(Quantity.ON_STATION):
        released |= np.concatenate([flag.held(part) for part in _days(ends)]) == 0
    return Track(span[0], np.concatenate(means), setpoints, released)


def _days(ticks: Ticks) -> list[Ticks]:
    return np.array_split(ticks, 1 + (ticks[-1] - ticks[0]) // DAY)


def _means(places: Points) -> Points:
    """Return the mean of the known `places` in each step of a track."""
    known = np.isfinite(places)
    origin = places[known.argmax()]
    sums = np.where(known, offset_of(places, origin), 0).reshape(-1, TRACK_STEP).sum(axis=1)
    counts = known.reshape(-1, TRACK_STEP).sum(axis=1)
    return np.where(counts > 0, place_of(sums / np.maximum(counts, 1), origin), np.nan)
