"""The glossary of 2 Hz channels: the name, unit, stored resolution and meaning of each."""

import math
import re
from enum import IntFlag
from typing import TYPE_CHECKING, NotRequired, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from ..vessel import Vessel

PLAN_MINUTES = 20  # The bridge knows the next job's heading this long before it is ordered.
# No position reading goes further than this many metres north or east of the setpoint, in a channel
# of 16 bits and in one of 32 bits.
POSITION_RANGE, FAR_RANGE = 320.0, 1e7
LARGEST_CODE = {16: 32_000, 32: 2_000_000_000}  # by a channel's bits, with a little to spare


class Channel(TypedDict):
    """What a log says about one of its channels."""

    unit: str
    resolution: float  # A value divided by this must fit an integer of `bits` bits.
    truth: bool  # Only a simulator knows this channel. No real bridge can see it.
    description: str
    bits: NotRequired[int]  # 16 or 32; 16 if left out


class Status(IntFlag):
    """The bits of the `status` channel."""

    OFF_STATION = 1  # The job is abandoned.
    GPS_DROPOUT = 2  # No GNSS receiver gives a fix.
    GPS_REJECTED = 4  # Fixes arrive, but the observer believes none and is dead reckoning.
    SATURATED = 8  # The thrusters cannot give the force that the controller demands.
    # Off station with the way back simulated. Without this bit, a vessel that is off station has
    # been put back on the setpoint, and her position is no real motion.
    EXCURSION = 16
    WEATHERVANING = 32  # The heading follows the weather.


class SensorState(IntFlag):
    """The bits of the `state` channel of a position reference, a gyro or an anemometer."""

    SELECTED = 1  # The DP system may use it.
    SILENT = 2  # Its readings have stopped.
    FROZEN = 4  # It repeats one reading for far longer than it usually does.
    VOTED_OUT = 8  # It disagrees with a majority.
    DISPUTED = 16  # The sensors disagree, and no majority says which is wrong.
    REJECTED = 32  # Its readings are too far from the observer's prediction.
    NOISY = 64  # Its readings scatter far more than they should.
    DESELECTED = 128  # The operator has taken it out of use.


def has_bits(values: ArrayLike, bits: int) -> NDArray[np.bool_]:
    """Whether any of `bits` is set in each sample of a channel. A missing sample has none set."""
    return as_bits(values) & np.int16(bits) != 0


def as_bits(values: ArrayLike) -> NDArray[np.int16]:
    """Return the samples of a channel of flags as integers, with 0 for a missing one."""
    given = np.asarray(values)
    return given if given.dtype == np.int16 else np.fmax(given, 0).astype(np.int16)


_TRUTH = {
    "north": ("m", 0.01, "midships north of the setpoint, wave motion included"),
    "east": ("m", 0.01, "midships east of the setpoint, wave motion included"),
    "heading": ("degree", 0.05, "clockwise from true north"),
    "drift": ("m", 0.01, "distance of midships from the setpoint"),
    "roll": ("degree", 0.05, "starboard side down"),
    "pitch": ("degree", 0.05, "bow up"),
    "heave": ("m", 0.01, "downwards"),
    "wind_speed": ("m/s", 0.05, "at 10 m, gusts included"),
    "wind_direction": ("degree", 0.5, "coming from, gusts included"),
    "wave_height": ("m", 0.01, "significant height, Hs"),
    "wave_period": ("s", 0.01, "peak period, Tp"),
    "wave_direction": ("degree", 0.1, "coming from"),
    "wave_elevation": ("m", 0.01, "sea surface above its mean, at the setpoint"),
    "current_speed": ("m/s", 0.002, "tide included"),
    "current_direction": ("degree", 0.1, "going to"),
    "depth": ("m", 0.01, "of water, tide included"),
    "faults": (
        "1",
        1,
        "one bit for each of the first 15 kinds of event in EVENTS, while under way",
    ),
    "more_faults": ("1", 1, "the same for the further kinds"),
}
_BRIDGE = {
    "gps_north": ("m", 0.01, "the position in use, north of the setpoint"),
    "gps_east": ("m", 0.01, "the position in use, east of the setpoint"),
    "gyro_heading": ("degree", 0.02, "the heading in use"),
    "mru_roll": ("degree", 0.02, "measured roll"),
    "mru_pitch": ("degree", 0.02, "measured pitch"),
    "anemometer_speed": ("m/s", 0.05, "the wind speed in use, at 10 m, relative to the vessel"),
    "anemometer_angle": ("degree", 0.5, "the wind in use, coming from, clockwise from the bow"),
    "measured_current_speed": ("m/s", 0.002, "read every 10 s"),
    "measured_current_direction": ("degree", 0.1, "going to; read every 10 s"),
    "measured_depth": ("m", 0.01, "read every 10 s"),
    "measured_wave_height": ("m", 0.01, "Hs; read every minute"),
    "measured_wave_period": ("s", 0.01, "Tp; read every minute"),
    "measured_wave_direction": ("degree", 0.1, "coming from; read every minute"),
    "estimate_north": ("m", 0.01, "the observer's position, wave motion filtered out"),
    "estimate_east": ("m", 0.01, "the observer's position, wave motion filtered out"),
    "heading_setpoint": ("degree", 0.1, "the heading that the controller holds now"),
    "heading_planned": ("degree", 0.1, f"the heading ordered for {PLAN_MINUTES} minutes from now"),
    "gain": ("1", 1, "of the controller: 0 low, 1 medium, 2 high"),
    "power": ("kW", 1, "drawn by the thrusters"),
    "power_limit": ("kW", 1, "available to the thrusters"),
    "status": (
        "1",
        1,
        "bits: 1 off station, 2 GPS dropout, 4 GPS rejected, 8 thrust saturated, "
        "16 way back simulated, 32 weathervaning",
    ),
    "thrusters_lost": ("1", 1, "one bit for each thruster that the DP system knows to be out"),
}
# A source without these has a setpoint that stays, and no thruster that the operator has stopped.
ORDER_CHANNELS = {
    "setpoint_north": ("m", 0.01, "the position setpoint, north of the first one"),
    "setpoint_east": ("m", 0.01, "the position setpoint, east of the first one"),
    "thrusters_stopped": ("1", 1, "the bits of thrusters_lost that the operator has stopped"),
}
_THRUSTER = {
    "order": ("percent", 0.1, "thrust ordered, of nominal; a tunnel's is positive to starboard"),
    "feedback": ("percent", 0.1, "thrust reported, of nominal, before ventilation and wear"),
    "angle_order": ("degree", 0.5, "direction of thrust ordered, clockwise from the bow"),
    "angle_feedback": ("degree", 0.5, "direction of thrust reported, clockwise from the bow"),
}
_VOTE = {
    "weight": ("1", 0.01, "its share in the value in use"),
    "state": (
        "1",
        1,
        "bits: 1 selected, 2 silent, 4 frozen, 8 voted out, 16 disputed, 32 rejected, 64 noisy, "
        "128 deselected",
    ),
}
_SENSOR = {
    "reference": {
        "north": ("m", 0.01, "midships north of the setpoint, by its latest fix"),
        "east": ("m", 0.01, "midships east of the setpoint, by its latest fix"),
        "uncertainty": ("m", 0.01, "standard deviation per axis of its mean over 20 s"),
    },
    "gyro": {"heading": ("degree", 0.02, "as it reads")},
    "anemometer": {
        "speed": ("m/s", 0.05, "as it reads, at its height"),
        "angle": ("degree", 0.5, "as it reads, coming from, clockwise from the bow"),
    },
}
# For each group of redundant sensors: the parts of a reading, and the channel of the value in use.
IN_USE = {
    "reference": {"north": "gps_north", "east": "gps_east"},
    "gyro": {"heading": "gyro_heading"},
    "anemometer": {"speed": "anemometer_speed", "angle": "anemometer_angle"},
}
IN_USE_CHANNELS = tuple(name for parts in IN_USE.values() for name in parts.values())
_DISAGREEMENT = ("m", 0.01, "largest distance between selected references on two principles")
FAULT_BITS = 15  # in each of the channels `faults` and `more_faults`
# The thrusters' channels follow these, and then the sensors'.
SHIP_CHANNELS = (*_TRUTH, *_BRIDGE, *ORDER_CHANNELS)
# A recording may give these as they are. The sensors' vote and the setpoint decide the others.
BRIDGE_CHANNELS = (
    *(name for name in _BRIDGE if name not in IN_USE_CHANNELS),
    "thrusters_stopped",
)
_POSITION = re.compile(r"drift|((gps|estimate|reference_\d+)_)?(north|east)")


def is_position(name: str) -> bool:
    """Whether the channel `name` is a distance of the vessel from the setpoint."""
    return bool(_POSITION.fullmatch(name))


def sensor_channels(vessel: Vessel) -> dict[str, tuple[str, float, str]]:
    """Return the unit, resolution and description of each channel of the redundant sensors."""
    return {"disagreement": _DISAGREEMENT} | {
        f"{group}_{number}_{name}": (unit, step, f"{sensor.name}: {text}")
        for group, sensors in vessel.sensor_groups.items()
        for number, sensor in enumerate(sensors, start=1)
        for name, (unit, step, text) in (_SENSOR[group] | _VOTE).items()
    }


def channels(vessel: Vessel, deepest: float = 0.0, far: bool = False) -> dict[str, Channel]:
    """Return the channels that simulating `vessel` gives, in water up to `deepest` metres.

    With `far`, her positions take 32 bits, so that she may be any distance from the setpoint.
    """
    bridge = _BRIDGE | ORDER_CHANNELS
    for number, thruster in enumerate(vessel.thrusters, start=1):
        for name, entry in _THRUSTER.items():
            if thruster.kind == "azimuth" or not name.startswith("angle"):
                bridge[f"thruster_{number}_{name}"] = entry
    table = {
        name: Channel(unit=unit, resolution=step, truth=name in _TRUTH, description=text)
        for name, (unit, step, text) in (_TRUTH | bridge | sensor_channels(vessel)).items()
    }
    for name, channel in table.items():
        if name.startswith("setpoint_") or (far and is_position(name)):
            channel["bits"] = 32
    largest = {
        "depth": deepest + 20,
        "measured_depth": deepest + 20,
        "power": vessel.thruster_power,
        "power_limit": vessel.thruster_power,
    }
    for name, value in largest.items():
        table[name]["resolution"] *= math.ceil(value / table[name]["resolution"] / LARGEST_CODE[16])
    return table
