"""The guards on the sensors: what is missing, what is faulty, and whether anything confirms it.

Where a log holds each position reference, gyro and anemometer with its state, these guards report
the DP system's vote. Where it holds only the value in use, they test that value, and nothing
confirms it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dpsim.log.channels import SensorState, Status, has_bits
from weather_data.angles import signed
from weather_data.clock import MINUTE, SECOND

from ..drift import INNER_RING
from . import dropouts
from .findings import NO_READING, NOT_RECORDED, Checks, Finding, Guard
from .signals import Bridge
from .trailing import Flags, Series, always, change, ever, mean

LOOK_BACK = 15 * MINUTE


class _Measured(NamedTuple):
    """A quantity that the advice needs."""

    channels: tuple[str, ...]  # of the value in use
    guard: Guard  # trips when that value cannot be believed
    group: str = ""  # of its redundant sensors, as in `Vessel.sensor_groups`
    frozen_after: int = 0  # ticks for which the value in use may repeat; 0 if that is not tested


_MEASURED = {
    "GPS": _Measured(("gps_north", "gps_east"), Guard.GPS, "reference"),
    "Gyro": _Measured(("gyro_heading",), Guard.GYRO, "gyro", 6 * SECOND),
    "Wind": _Measured(
        ("anemometer_speed", "anemometer_angle"), Guard.WIND_SENSOR, "anemometer", 6 * SECOND
    ),
    "Motion": _Measured(("mru_roll", "mru_pitch"), Guard.OTHER_SENSOR, "", 10 * SECOND),
    "Waves": _Measured(
        ("measured_wave_height", "measured_wave_period", "measured_wave_direction"),
        Guard.OTHER_SENSOR,
        "",
        6 * MINUTE,
    ),
    "Current": _Measured(
        ("measured_current_speed", "measured_current_direction"), Guard.OTHER_SENSOR, "", 2 * MINUTE
    ),
}
_DP_SYSTEM = (
    *("estimate_north", "estimate_east", "heading_setpoint", "heading_planned"),
    *("gain", "power", "power_limit", "status", "thrusters_lost"),
)
# Of several faults of one sensor, the first of these is named.
CAUSES = {
    SensorState.DESELECTED: "deselected",
    SensorState.SILENT: NO_READING,
    SensorState.FROZEN: "frozen",
    SensorState.VOTED_OUT: "voted out",
    SensorState.DISPUTED: "in conflict",
    SensorState.REJECTED: "rejected",
    SensorState.NOISY: "noisy",
}
_LARGEST_PLAUSIBLE = {
    "anemometer_speed": 75.0,  # m/s
    "mru_roll": 60.0,  # degrees
    "mru_pitch": 45.0,
    "measured_wave_height": 25.0,  # m
    "measured_wave_period": 40.0,  # s
    "measured_current_speed": 6.0,  # m/s
}
_GYRO_STEP = 3.0, 18.0  # degrees from the prediction, plus this many standard deviations
_USUAL_REPEATS = 0.6  # A value that repeats in a larger share of its samples is merely rounded.
# The references disagree only at five standard deviations, which must fit half the watch circle.
_COARSEST = 0.1  # share of the watch circle

_POSITION, _HEADING = _MEASURED["GPS"].channels, _MEASURED["Gyro"].channels
_NO_SECOND_PRINCIPLE = "No reference on a second principle confirms the position."
_NO_SECOND_GYRO = "No second gyro confirms the heading."


def _recorded(bridge: Bridge, group: str) -> dict[int, str]:
    """Return the names of the sensors of `group` whose states are recorded, by their numbers."""
    listed = enumerate(bridge.vessel.sensor_groups.get(group, ()), start=1)
    return {number: each.name for number, each in listed if f"{group}_{number}_state" in bridge}


def _units(bridge: Bridge, title: str) -> list[str]:
    return list(_recorded(bridge, _MEASURED[title].group).values()) or [title]


def sensor_names(bridge: Bridge) -> list[str]:
    """Name the sensors that `bridge` tells of, as the findings name them."""
    return [name for title in _MEASURED for name in _units(bridge, title)]


def vital_units(bridge: Bridge) -> list[str]:
    """Name the sensors of position and heading, as the findings name them."""
    return [*_units(bridge, "GPS"), *_units(bridge, "Gyro")]


def sensor_checks(bridge: Bridge, circle: float = INNER_RING) -> Checks:
    """Run the guards on the sensors, for a watch circle of this radius (m)."""
    yield from _missing(bridge)
    sound: dict[str, dict[int, Flags]] = {}
    for title, measured in _MEASURED.items():
        group = measured.group
        states = {n: bridge[f"{group}_{n}_state"] for n in _recorded(bridge, group)}
        sound[group] = {n: state == SensorState.SELECTED.value for n, state in states.items()}
        if states:
            yield from _votes(bridge, measured, states, sound[group])
        else:
            yield from _value_in_use(bridge, title)
        for name in _LARGEST_PLAUSIBLE.keys() & measured.channels:
            beyond = np.abs(bridge[name]) > _LARGEST_PLAUSIBLE[name]
            for unit in _units(bridge, title):
                yield Finding(measured.guard, unit, "implausible"), beyond
    yield from _confirmation(bridge, sound["reference"], list(sound["gyro"].values()), circle)


def _missing(bridge: Bridge) -> Checks:
    """Find the readings that have failed, and the channels that the source never had.

    The position is always needed, and so is the heading wherever leave can be given. A model may
    forecast without the rest, but the guards then see trouble only once the vessel moves.
    """
    always_needed = (*_POSITION, *_HEADING) if bridge.simulated else _POSITION
    if bridge.vessel.unknown:
        yield Finding(Guard.UNCONFIRMED, "Thrusters", NOT_RECORDED), np.ones(bridge.length, bool)
    needed = [(_units(bridge, title), each.channels) for title, each in _MEASURED.items()]
    needed.append((["DP system"], _DP_SYSTEM))
    for number, thruster in enumerate(bridge.thrusters, start=1):
        angles = ["angle_order", "angle_feedback"] if thruster.kind == "azimuth" else []
        names = tuple(f"thruster_{number}_{name}" for name in ("order", "feedback", *angles))
        needed.append(([thruster.name], names))
    for units, names in needed:
        watched = [name for name in names if name in bridge or name in always_needed]
        missing = np.zeros(bridge.length, bool)
        for name in watched:
            missing |= np.isnan(bridge[name])
        for unit in units:
            yield Finding(Guard.MISSING, unit, NO_READING), missing
            if len(watched) < len(names):
                yield Finding(Guard.UNCONFIRMED, unit, NOT_RECORDED), np.ones_like(missing)


def first_faults(state: Series, among: Flags) -> Iterator[tuple[SensorState, str, Flags]]:
    """Yield each fault's bit and name, and which of the samples `among` have that fault.

    A sample with several faults in its `state` counts only for the first of them.
    """
    for bit, cause in CAUSES.items():
        faulty = among & has_bits(state, bit)
        among = among & ~faulty
        yield bit, cause, faulty


def _votes(
    bridge: Bridge, measured: _Measured, states: dict[int, Series], sound: dict[int, Flags]
) -> Checks:
    """Name each faulty sensor. The value in use is believed while any sensor of it is sound.

    A deselected sensor is no fault unless all are deselected. `_confirmation` judges whether
    those that are left are enough.
    """
    for number, name in _recorded(bridge, measured.group).items():
        unsound = ~sound[number]
        if not unsound.any():
            continue
        believed = np.logical_or.reduce(list(sound.values()))
        state = np.nan_to_num(states[number], nan=SensorState.SILENT)
        for bit, cause, faulty in first_faults(state, unsound):
            if bit is SensorState.DESELECTED:
                for other in states.values():
                    faulty = faulty & has_bits(other, bit)
            yield Finding(Guard.SENSOR_OUT, name, cause), faulty & believed
            yield Finding(measured.guard, name, cause), faulty & ~believed


def _value_in_use(bridge: Bridge, title: str) -> Checks:
    channels, guard, _, frozen_after = _MEASURED[title]
    noise = bridge.vessel.sensors
    # A sensor that is described as free of noise may well repeat itself.
    exact = {"Waves": noise.wave_direction < 1, "Current": noise.current_direction < 1}
    if not bridge.simulated:
        exact = dict.fromkeys(exact, True)  # A real one may report only a few times an hour.
        frozen_after += dropouts.LONGEST * bool(frozen_after)  # A reading that is held repeats.
    if frozen_after and not exact.get(title):
        yield Finding(guard, title, "frozen"), _frozen(frozen_after, [bridge[n] for n in channels])
    if guard is Guard.GPS:
        yield Finding(guard, title, NO_READING), bridge.reports(Status.GPS_DROPOUT)
        yield Finding(guard, title, "rejected"), always(bridge.reports(Status.GPS_REJECTED), SECOND)
    if guard is Guard.GYRO:
        jerk = np.abs(change(signed(change(bridge["gyro_heading"]))))
        jerk[:2] = 0  # The first two readings have none before them to predict them.
        # Off station the vessel is put back on her heading, which is no fault of the gyro.
        jerk[ever(bridge.reports(Status.OFF_STATION), 2 * SECOND)] = 0
        yield Finding(guard, title, "jumped"), jerk > _GYRO_STEP[0] + _GYRO_STEP[1] * noise.gyro


def _frozen(ticks: int, readings: list[Series]) -> Flags:
    """Whether `readings` have all stayed the same for `ticks`, and for longer if they often do."""
    repeats = np.logical_and.reduce([change(each) == 0 for each in readings])
    frozen = always(repeats, ticks)
    if ticks < MINUTE and frozen.any():
        seldom = mean(repeats.astype(np.float32), LOOK_BACK) < _USUAL_REPEATS
        frozen &= seldom | always(repeats, LOOK_BACK // 3)
    return frozen


def _confirmation(
    bridge: Bridge, references: dict[int, Flags], gyros: list[Flags], circle: float
) -> Checks:
    """Leave needs sound references on two principles, fine enough to tell, and two sound gyros."""
    principles: dict[str, Flags] = {}
    coarse = {}
    for number, name in _recorded(bridge, "reference").items():
        kind, sound = bridge.vessel.references[number - 1].kind, references[number]
        fine = bridge[f"reference_{number}_uncertainty"] <= _COARSEST * circle
        principles[kind] = principles.get(kind, False) | sound & fine
        coarse[name] = sound & ~fine
    unconfirmed = _fewer_than_two(list(principles.values()), bridge.length)
    unconfirmed |= np.isnan(bridge["disagreement"])
    unexplained = unconfirmed
    for name, flags in coarse.items():
        yield Finding(Guard.UNCONFIRMED, name, "too noisy"), flags & unconfirmed
        unexplained = unexplained & ~flags
    yield Finding(Guard.UNCONFIRMED, cause=_NO_SECOND_PRINCIPLE), unexplained
    yield Finding(Guard.UNCONFIRMED, cause=_NO_SECOND_GYRO), _fewer_than_two(gyros, bridge.length)


def _fewer_than_two(flags: list[Flags], length: int) -> Flags:
    return sum((each.view(np.int8) for each in flags), np.zeros(length, np.int8)) < 2
