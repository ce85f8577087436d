"""A log's channels for plotting, at any zoom and with every peak kept."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from dpsim.log.channels import is_position
from dpsim.log.layout import CHUNK, HOURS, MINUTES, SEGMENT, Level
from dpsim.log.source import GPS_DRIFT, Envelope, Values, bin_edges, binned
from weather_data import spans
from weather_data.angles import signed, wrap_in_place
from weather_data.clock import MINUTE

from .outcome import real_motion

if TYPE_CHECKING:
    from dpsim import Log

_DIRECTION = re.compile(r"heading|direction|angle|course|bearing")
# The weeks of summaries that are kept: 10 MB of minutes, and 5 MB of hours.
_WEEKS_KEPT = {MINUTES: 64, HOURS: 2048}


def is_direction(log: Log, name: str) -> bool:
    """Whether the channel `name` is an angle that wraps at 360 degrees."""
    return (
        name in log.arrays
        and log.arrays[name]["unit"] == "degree"
        and bool(_DIRECTION.search(name))
    )


class Traces:
    """Reads envelopes from `log`. Use it from one thread at a time."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._weeks = {
            MINUTES: lru_cache(_WEEKS_KEPT[MINUTES])(self._minutes_of_week),
            HOURS: lru_cache(_WEEKS_KEPT[HOURS])(self._hours_of_week),
        }

    def envelope(self, name: str, start: int, stop: int, points: int) -> Envelope:
        """Return the extremes of a channel in about `points` bins, as `Log.envelope` does.

        A direction's extremes are the ends of the arc that it swept, which may reach below 0 or
        beyond 360, and each arc lies within half a turn of the one before. A position is missing
        where the vessel was put back.
        """
        if is_direction(self._log, name):
            return self._arcs(name, start, stop, points)
        if is_position(name) or name == GPS_DRIFT:
            return real_motion(self._log, name, start, stop, points)
        return self._log.envelope(name, start, stop, points)

    def _arcs(self, name: str, start: int, stop: int, points: int) -> Envelope:
        """Measure each bin from north and from south, and keep the shorter of the two arcs."""
        log = self._log
        level = next(
            (each for each in (HOURS, MINUTES) if each.step * points <= stop - start), None
        )
        bins = bin_edges(start, stop, points, log.start, level.step if level else 1)
        if level:
            extremes = list(self._summary(level, name, bins.start, bins.stop))
        else:
            extremes = _both_ways(log.read(bins.start, bins.stop, [name])[name])
        (ticks, lows, highs), other = binned(bins, *extremes[:2]), binned(bins, *extremes[2:])
        shorter = other.maxima - other.minima < highs - lows
        lows, highs = np.where(shorter, other.minima, lows), np.where(shorter, other.maxima, highs)
        known = ~np.isnan(lows)
        middles = (lows[known] + highs[known]) / 2
        turns = np.zeros_like(lows)
        turns[known] = 360 * np.rint((np.unwrap(middles, period=360) - middles) / 360)
        return Envelope(ticks, lows + turns, highs + turns)

    def _summary(self, level: Level, name: str, start: int, stop: int) -> Values:
        """Return the four rows of `_both_ways`, with a column for each step of `level`."""
        origin, parts = self._log.start, []
        for first, last in spans.cut(start, stop, SEGMENT, origin):
            week, into = divmod(first - origin, SEGMENT)
            columns = slice(into // level.step, (into + last - first) // level.step)
            parts.append(self._weeks[level](name, origin + week * SEGMENT)[:, columns])
        return np.concatenate(parts, axis=1)

    def _minutes_of_week(self, name: str, start: int) -> Values:
        """The log's own summary serves, except for the minutes that may have crossed north."""
        _, lows, highs = self._log.envelope(name, start, start + SEGMENT, MINUTES.rows)
        extremes = np.stack([lows, highs, signed(lows), signed(highs)])
        extremes[2:, extremes[2] > extremes[3]] = [[-180], [180]]  # These crossed south.
        doubtful = (highs - lows > 180) | (lows < 0)
        for chunk in np.flatnonzero(doubtful.reshape(-1, CHUNK // MINUTE).any(axis=1)).tolist():
            first = start + chunk * CHUNK
            ways = _both_ways(self._log.read(first, first + CHUNK, [name])[name])
            minutes = slice(chunk * CHUNK // MINUTE, (chunk + 1) * CHUNK // MINUTE)
            extremes[:, minutes] = _coarsened(ways, MINUTE)
        return extremes

    def _hours_of_week(self, name: str, start: int) -> Values:
        return _coarsened(list(self._minutes_of_week(name, start)), HOURS.step // MINUTE)


def _both_ways(degrees: Values) -> list[Values]:
    """Return the least and the greatest of each sample from 0 to 360, then from -180 to 180."""
    about_north = signed(degrees)
    about_south = wrap_in_place(degrees)
    return [about_south, about_south, about_north, about_north]


def _coarsened(extremes: list[Values], factor: int) -> Values:
    """Return the extremes of each `factor` columns of the four rows of `_both_ways`."""
    reductions = np.fmin, np.fmax, np.fmin, np.fmax
    firsts = np.arange(0, len(extremes[0]), factor)
    return np.stack(
        [each.reduceat(row, firsts) for each, row in zip(reductions, extremes, strict=True)]
    )
