"""Write what a vessel's bridge saw as NMEA 0183 sentences, each sensor under its own name.

Truth is never written, and neither is the vote among the sensors, which a reader makes anew.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weather_data import InputError
from weather_data.clock import MINUTE, SECOND
from weather_data.spans import last_true
from weather_data.variables import KNOT, Floats, Mask

from ..log.channels import IN_USE, IN_USE_CHANNELS, SensorState, Status, has_bits, sensor_channels
from ..log.ship import ShipLog
from ..log.source import Source, read_or_missing
from ..sensors.monitor import interval_of
from ..vessel import Vessel
from ..vessel.sensors import PositionReference
from . import formatting
from .formatting import Text, date, direction, either, number, position, time_of_day
from .geodesy import facing, place_of
from .sentences import thruster_numbers

# Degrees north and east for a log that lies nowhere: the place of the bundled hindcast.
DEFAULT_ORIGIN = 53.324, 1.32
_DP_SYSTEM = "DP"
_SATELLITES = 12  # A log does not hold their number, but gpsd sees no fix without one.
_SLOW = 10 * SECOND  # A value that seldom changes is repeated this often.
_VOTE_DELAY = 6 * MINUTE  # A silent or frozen sensor is marked as such within this time.
_BATCH = 30 * MINUTE  # This much is formatted at a time, which takes some 10 MB.
_SETPOINT = "setpoint_north", "setpoint_east"


class _Stretch:
    """The samples of a stretch of time, as the sentences need them."""

    def __init__(self, source: Source, start: int, stop: int, origin: complex) -> None:
        self._source, self._span, self.origin = source, (start, stop), origin
        self.ticks = np.arange(start, stop)
        north, east = (np.nan_to_num(self[name]) for name in _SETPOINT)
        self.setpoint = north + 1j * east
        stations = source.stations if isinstance(source, ShipLog) else []
        self.leaves = np.isin(self.ticks, [s.stop for s in stations if s.ending == "deliberate"])
        self.off_station = has_bits(self["status"], Status.OFF_STATION)
        self.put_back = self.off_station & ~has_bits(self["status"], Status.EXCURSION)

    def __getitem__(self, name: str) -> Floats:
        return read_or_missing(self._source, *self._span, [name])[name].astype(float)


class _Sentences(NamedTuple):
    """One kind of sentence over a stretch."""

    due: Mask  # the samples at which it is sent
    # It returns the fields at these indices. The first is the talker and the type.
    fields: Callable[[NDArray[np.intp]], Sequence[Text | str]]


class _Talker(NamedTuple):
    """A sensor, or a part of the DP system, and the channels that its sentence carries."""

    name: str
    channels: tuple[str, ...]
    sentences: Callable[[_Stretch, tuple[str, ...]], _Sentences]


def writable(source: Source, names: Collection[str] | None = None) -> list[str]:
    """Return `names`, or else all the channels of `source` that sentences can carry.

    Raises:
        InputError: No sentence carries one of `names`, or there is nothing to write.
    """
    talkers = _talkers(source, source.channels if names is None else names)
    carried = [name for talker in talkers for name in talker.channels]
    if refused := set(names or ()).difference(carried):
        raise InputError(
            f"No sentence carries '{min(refused)}' here. NMEA holds whole readings, such as "
            "gps_north with gps_east, and neither truth nor the vote among the sensors. Choose "
            f"from {', '.join(writable(source))}."
        )
    if not carried:
        raise InputError("The log has no channel that NMEA sentences can carry.")
    return list(dict.fromkeys(carried))


def remark(tick: int, text: str) -> bytes:
    """Return a TXT sentence that holds `text`, which must be plain letters, digits and spaces."""
    line = formatting.lines(_DP_SYSTEM, np.array([tick]), "GPTXT", "01", "01", "02", text)
    return formatting.as_bytes(line)


def sentences(
    source: Source, start: int, stop: int, names: Collection[str] | None = None
) -> Iterator[bytes]:
    """Yield the lines for the ticks [start, stop), in order of time and half an hour at a time.

    The whole stretch of the channels `names`, or of all, is held in memory.
    """
    if start < 0:
        raise InputError("NMEA's tag blocks cannot hold a time before 1970.")
    origin = complex(*(getattr(source, "origin", None) or DEFAULT_ORIGIN))
    stretch = _Stretch(source, start - _VOTE_DELAY, stop + _VOTE_DELAY, origin)
    talkers = _talkers(source, source.channels if names is None else names)
    kinds = [(each.name, each.sentences(stretch, each.channels)) for each in talkers]
    end = _VOTE_DELAY + stop - start
    for first in range(_VOTE_DELAY, end, _BATCH):
        length, columns = min(_BATCH, end - first), []
        for name, (due, fields) in kinds:
            if len(rows := np.flatnonzero(due[first : first + length])):
                lines = formatting.lines(name, stretch.ticks[first + rows], *fields(first + rows))
                columns.append(np.zeros((length, lines.shape[1]), np.uint8))
                columns[-1][rows] = lines
        if columns:
            yield formatting.as_bytes(np.hstack(columns))


def _talkers(source: Source, names: Collection[str]) -> list[_Talker]:
    """Return the talkers that carry the channels `names`, in the order in which they speak."""
    vessel = source.vessel
    seen = {name for name in names if not source.channels.get(name, {"truth": True})["truth"]}
    standard = [
        *_redundant_sensors(vessel, seen),
        _Talker("Motion", ("mru_roll", "mru_pitch"), _motion),
        _Talker("Depth", ("measured_depth",), _depth),
        _Talker("Current", ("measured_current_speed", "measured_current_direction"), _current),
        *_thrusters(vessel, seen),
    ]
    talkers = [each for each in standard if seen.issuperset(each.channels)]
    taken = {*_SETPOINT, *IN_USE_CHANNELS, *sensor_channels(vessel)}
    taken.update(name for each in standard for name in each.channels)
    for name in source.channels:
        if name in seen - taken and re.fullmatch(r"\w+", name, re.ASCII):
            step = source.channels[name]["resolution"]
            decimals = len(np.format_float_positional(step, 9).partition(".")[2])
            talkers.append(_Talker(_DP_SYSTEM, (name,), partial(_channel, decimals)))
    if not talkers:
        return []
    setpoint = tuple(name for name in _SETPOINT if name in seen)
    return [_Talker("Clock", (), _clock), _Talker(_DP_SYSTEM, setpoint, _setpoint), *talkers]


def _redundant_sensors(vessel: Vessel, seen: set[str]) -> Iterator[_Talker]:
    """Yield each reference, gyro and anemometer. Without those, yield the value in use."""
    sensors = [each for group in vessel.sensor_groups.values() for each in group]
    tags = [re.sub("[^A-Za-z0-9]", "", each.name) for each in sensors]
    for group, members in vessel.sensor_groups.items():
        parts, talkers = IN_USE[group], []
        for count, sensor in enumerate(members, start=1):
            tag = tags[sensors.index(sensor)]
            name = tag if tag and tags.count(tag) == 1 else f"{group}{count}"
            if isinstance(sensor, PositionReference):
                write = partial(_fixes, sensor, interval_of(sensor.accuracy(vessel.sensors).rate))
            else:
                write = partial(_headings if group == "gyro" else _winds, interval_of(sensor.rate))
            channels = tuple(f"{group}_{count}_{part}" for part in parts)
            talkers.append(_Talker(name, channels, write))
        if not any(seen.issuperset(each.channels) for each in talkers):
            talkers = [talkers[0]._replace(channels=tuple(parts.values()))]
        for sensor, talker in zip(members, talkers, strict=False):
            if isinstance(sensor, PositionReference):
                yield talker._replace(sentences=partial(_place_on_board, sensor))
                if sensor.kind != "gnss":
                    yield talker._replace(sentences=_target)
            yield talker


def _thrusters(vessel: Vessel, seen: set[str]) -> Iterator[_Talker]:
    for count, its_number in enumerate(thruster_numbers(vessel), start=1):
        for part in "order", "feedback":
            angle = f"thruster_{count}_angle_{part}"
            channels = f"thruster_{count}_{part}", *[angle] * (angle in seen)
            yield _Talker("Thrusters", channels, partial(_thrust, its_number, part == "order"))


def _since(*parts: NDArray[np.inexact]) -> NDArray[np.intp]:
    """Return for each sample the index at which the value made of `parts` last changed."""
    changed = np.zeros(len(parts[0]), bool)
    for part in parts:
        changed[1:] |= (part[1:] != part[:-1]) & ~(np.isnan(part[1:]) & np.isnan(part[:-1]))
    return last_true(changed)


def _due(since: NDArray[np.intp], interval: int) -> Mask:
    """Whether a value is sent at each sample: when it changes, and then once each `interval`."""
    return (np.arange(len(since)) - since) % interval == 0


class _Reading(NamedTuple):
    """What a redundant sensor gave. Its channels hold the last reading until the next comes."""

    parts: list[Floats]  # NaN while it was silent
    due: Mask
    taken_at: NDArray[np.intp]  # the sample itself, or where a frozen reading was first given


def _reading(stretch: _Stretch, channels: tuple[str, ...], interval: int) -> _Reading:
    parts = [stretch[name] for name in channels]
    since, now = _since(*parts), np.arange(len(stretch.ticks))
    state = stretch[channels[0].rpartition("_")[0] + "_state"]

    def held_until(bit: SensorState) -> Mask:
        """Whether a sample repeats a reading that the vote has marked with `bit`, or will mark."""
        repeats = since < now
        return repeats & np.isin(since, since[repeats & has_bits(state, bit)])

    silent = held_until(SensorState.SILENT) | np.isnan(parts).any(axis=0)
    return _Reading(
        [np.where(silent, np.nan, part) for part in parts],
        _due(since, interval),
        np.where(held_until(SensorState.FROZEN), since, now),
    )


def _fixes(
    sensor: PositionReference, interval: int, stretch: _Stretch, channels: tuple[str, ...]
) -> _Sentences:
    """Give a GNSS antenna's position, or for any other reference its target at the origin."""
    (north, east), due, taken_at = _reading(stretch, channels, interval)
    lost = stretch.put_back.copy()  # The position of a vessel that was put back is no real motion.
    if channels[0] == "gps_north":
        lost |= has_bits(stretch["status"], Status.GPS_DROPOUT)
    heading = stretch["gyro_heading"]
    place = north + 1j * east + stretch.setpoint
    if (sensor.x or sensor.y) and np.isfinite(heading).any():
        place += complex(sensor.x, sensor.y) * facing(heading)
    place = place[taken_at] + complex(*sensor.offset)
    lost |= np.isnan(north) | np.isnan(place)
    place[lost] = complex(np.nan, np.nan)

    def gga(rows: NDArray[np.intp]) -> Sequence[Text | str]:
        where = position(place_of(place[rows], stretch.origin))
        quality = either(lost[rows], "0,00", f"1,{_SATELLITES}")
        return "GPGGA", time_of_day(stretch.ticks[rows]), where, quality, ",,M,,M,,"

    def ssb(rows: NDArray[np.intp]) -> Sequence[Text | str]:
        time, status = time_of_day(stretch.ticks[rows]), either(lost[rows], "V,NRy", "A,")
        x, y = number(-place[rows].real, 3), number(-place[rows].imag, 3)
        return "PSIMSSB", time, "B01", status, "C,N,M", x, y, ",,N,,"

    return _Sentences(due, gga if sensor.kind == "gnss" else ssb)


def _place_on_board(sensor: PositionReference, stretch: _Stretch, _: tuple[str, ...]) -> _Sentences:
    due = (stretch.ticks % _SLOW == 0) & np.isfinite(stretch["gyro_heading"]).any()
    return _Sentences(due, lambda _: ("PDPWA", f"{sensor.x:.2f}", f"{sensor.y:.2f}"))


def _target(stretch: _Stretch, _: tuple[str, ...]) -> _Sentences:
    place = position(np.array([stretch.origin]))
    return _Sentences(stretch.ticks % _SLOW == 0, lambda _: ("PDPWT", place))


def _headings(interval: int, stretch: _Stretch, channels: tuple[str, ...]) -> _Sentences:
    (heading,), due, _ = _reading(stretch, channels, interval)
    return _Sentences(
        due & np.isfinite(heading), lambda rows: ("HEHDT", direction(heading[rows], 2), "T")
    )


def _winds(interval: int, stretch: _Stretch, channels: tuple[str, ...]) -> _Sentences:
    (speed, angle), due, _ = _reading(stretch, channels, interval)
    return _Sentences(
        due & np.isfinite(speed),
        lambda rows: ("WIMWV", direction(angle[rows], 1), "R", number(speed[rows], 2), "M,A"),
    )


def _motion(stretch: _Stretch, channels: tuple[str, ...]) -> _Sentences:
    roll, pitch = (stretch[name] for name in channels)
    return _Sentences(
        np.isfinite(roll + pitch),
        lambda rows: ("PSXN,23", number(roll[rows], 2), number(pitch[rows], 2), ","),
    )


def _depth(stretch: _Stretch, channels: tuple[str, ...]) -> _Sentences:
    depth = stretch[channels[0]]
    due = _due(_since(depth), _SLOW) & np.isfinite(depth)
    return _Sentences(due, lambda rows: ("SDDPT", number(depth[rows], 2), "0.0,"))


def _current(stretch: _Stretch, channels: tuple[str, ...]) -> _Sentences:
    speed, going_to = (stretch[name] for name in channels)

    def vdr(rows: NDArray[np.intp]) -> Sequence[Text | str]:
        return "IIVDR", direction(going_to[rows], 1), "T,,M", number(speed[rows] / KNOT, 3), "N"

    return _Sentences(_due(_since(speed, going_to), _SLOW) & np.isfinite(speed + going_to), vdr)


def _thrust(
    its_number: int, ordered: bool, stretch: _Stretch, channels: tuple[str, ...]
) -> _Sentences:
    """Give the order or the response, as for a propeller whose thrust goes by its rpm squared."""
    thrust, *angle = (stretch[name] for name in channels)
    rpm = np.copysign(10 * np.sqrt(np.abs(thrust)), thrust)  # per cent

    def fields(rows: NDArray[np.intp]) -> Sequence[Text | str]:
        azimuth = direction(angle[0][rows], 1) if angle else ""
        shared = str(its_number), number(rpm[rows], 2), "P,,V", azimuth
        return ("IITRC", *shared, "B,R") if ordered else ("IITRD", *shared)

    return _Sentences(np.isfinite(thrust), fields)


def _channel(decimals: int, stretch: _Stretch, channels: tuple[str, ...]) -> _Sentences:
    """Give a channel that no standard sentence carries, by its name."""
    values = stretch[channels[0]]
    return _Sentences(
        _due(_since(values), _SLOW),
        lambda rows: ("PDPWC", channels[0], number(values[rows], decimals)),
    )


def _clock(stretch: _Stretch, _: tuple[str, ...]) -> _Sentences:
    def zda(rows: NDArray[np.intp]) -> Sequence[Text | str]:
        return "GPZDA", time_of_day(stretch.ticks[rows]), date(stretch.ticks[rows]), "00,00"

    return _Sentences(stretch.ticks % SECOND == 0, zda)


def _setpoint(stretch: _Stretch, _: tuple[str, ...]) -> _Sentences:
    due = _due(_since(stretch.setpoint, stretch.off_station.astype(float)), MINUTE)
    due[_VOTE_DELAY] = True  # It is the first thing that a reader needs.
    setpoint = np.where(stretch.leaves & stretch.off_station, np.nan, stretch.setpoint)
    return _Sentences(
        due & ~stretch.off_station | stretch.leaves,
        lambda rows: ("PDPWS", position(place_of(setpoint[rows], stretch.origin)), ""),
    )
