"""Find where a ship held station, what her setpoint was, and how each station ended."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from weather_data import InputError
from weather_data.clock import MINUTE, SECOND, to_text
from weather_data.spans import last_true
from weather_data.variables import Mask, Ticks

from ..log.ship import Ending
from ..nmea.geodesy import Points, offset_of, place_of
from .antennas import median

TRACK_STEP = 10 * SECOND  # Stations are found in her mean position over this time.
_PER_MINUTE = MINUTE // TRACK_STEP
# She has settled if she keeps within `_ON_STATION` of one place for nine tenths of five minutes,
# and her median positions in their two halves lie within `_AT_REST` of each other. At least two of
# the five minutes must have fixes.
_SETTLING, _LEAST_KNOWN = 5 * _PER_MINUTE, 2 * _PER_MINUTE
_ON_STATION, _AT_REST = 5.0, 2.5  # m
# She has left at this distance, or after this long outside `_ON_STATION`.
_GONE, _LONG_AWAY = 25.0, 10 * _PER_MINUTE
_SETPOINT_FROM = 10 * _PER_MINUTE  # Her median position in this time is taken as the setpoint.
_NAMED_WITHIN = 15 * MINUTE  # A time names a departure if it lies this near.


class Track(NamedTuple):
    """An unbroken stretch from `start`, a whole minute, with an entry each `TRACK_STEP`."""

    start: int
    places: Points  # NaN without a fix
    setpoints: Points | None  # as the files give them, if they do
    released: Mask  # where the files say that she is not to hold her last position


class Stay(NamedTuple):
    """A `Station` as it is found. If it ends unexplained, she began to move at the tick `left`."""

    start: int
    stop: int
    setpoint: complex
    ending: Ending
    left: int


def find_stays(track: Track) -> list[Stay]:
    """Return the stations in `track`. Each starts on a whole minute."""
    stays: list[Stay] = []
    step = 0
    while step < len(track.places):
        setpoint = None if track.released[step] else _settled(track, step, stays)
        if setpoint is None:
            step += _PER_MINUTE
            continue
        stop, ending, left = _end(track, step, setpoint)
        start, stop_tick, left = (track.start + TRACK_STEP * each for each in (step, stop, left))
        if stop_tick > start:
            stays.append(Stay(start, stop_tick, setpoint, ending, left))
        step = (stop // _PER_MINUTE + 1) * _PER_MINUTE
    return stays


def declare_deliberate(stays: list[Stay], ticks: Sequence[int] | None) -> list[Stay]:
    """End the stays whose departures lie near `ticks`, or all, where she began to move."""
    departures = [each for each in stays if each.ending == "unexplained"]
    cuts = {} if ticks is not None else {each: each.left for each in departures}
    for tick in ticks or ():
        away = {each: max(each.left - tick, tick - each.stop) for each in departures}
        named = min(away, key=away.__getitem__, default=None)
        if named is None or away[named] > _NAMED_WITHIN:
            listed = ", ".join(to_text(each.stop) for each in departures[:10]) or "none"
            raise InputError(
                f"--deliberate: no unexplained departure lies within 15 minutes of "
                f"{to_text(tick)}. The unexplained ones are: {listed}."
            )
        cuts[named] = min(named.left, tick)
    ended = (
        each._replace(stop=cuts[each] // MINUTE * MINUTE, ending="deliberate")
        if each in cuts
        else each
        for each in stays
    )
    return [each for each in ended if each.stop > each.start]


def value_at(since: Ticks, values: np.ndarray, ticks: Ticks) -> np.ndarray:
    """Return the value in force at each of `ticks`. The first also holds before its time."""
    return values[np.maximum(np.searchsorted(since, ticks, "right") - 1, 0)]


def _settled(track: Track, step: int, earlier: list[Stay]) -> complex | None:
    """Return the setpoint, if she is on station from `step` on."""
    if track.setpoints is not None:
        minute = slice(step, step + _PER_MINUTE)
        off = abs(offset_of(track.places[minute], track.setpoints[minute]))
        off = off[np.isfinite(off)]
        near = len(off) and off[0] < _ON_STATION and off.max() < _GONE
        return complex(track.setpoints[step]) if near else None
    places = track.places[step : step + _SETTLING]
    places = places[np.isfinite(places)]
    if len(places) < _LEAST_KNOWN or abs(offset_of(places[-1], places[0])) > _GONE:
        return None
    offsets = offset_of(places, places[0])
    off = abs(offsets - median(offsets))
    first, second = map(median, np.array_split(offsets, 2))
    steady = abs(second - first) <= _AT_REST and off[0] <= _AT_REST
    if not steady or np.mean(off < _ON_STATION) < 0.9 or off.max() >= _GONE:
        return None
    offsets = offset_of(track.places[step : step + _SETPOINT_FROM], places[0])
    setpoint = complex(place_of(median(offsets[abs(offsets - first) < _ON_STATION]), places[0]))
    last = [each.setpoint for each in earlier[-1:] if each.ending == "unexplained"]
    return last[0] if last and abs(offset_of(setpoint, last[0])) <= _AT_REST else setpoint


def _end(track: Track, start: int, setpoint: complex) -> tuple[int, Ending, int]:
    """Return the step at which a station ends, why, and the step at which she began to move."""
    length = 4 * _LONG_AWAY
    while True:  # A stretch that doubles keeps the work in proportion to the station's length.
        ahead = slice(start, start + length)
        target = setpoint if track.setpoints is None else track.setpoints[ahead]
        off = abs(offset_of(track.places[ahead], target))
        gone = off >= _GONE
        if track.setpoints is None:
            outside = np.cumsum(off >= _ON_STATION)
            gone |= outside - outside[last_true(off < _ON_STATION)] > _LONG_AWAY
        if (ended := gone | track.released[ahead]).any():
            stop = int(ended.argmax())
            break
        if start + length >= len(track.places):
            return len(track.places), "end of data", len(track.places)
        length *= 2
    if track.released[start + stop]:
        stop = (start + stop) // _PER_MINUTE * _PER_MINUTE
        return stop, "deliberate", stop
    inside = last_true(off[: stop + 1] < _ON_STATION)[-1]
    at_rest = max(last_true(off[: inside + 1] <= _AT_REST)[-1], inside - _SETTLING)
    return start + stop + 1, "unexplained", start + int(at_rest)
