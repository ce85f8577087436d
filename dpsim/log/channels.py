"""The glossary: every 2 Hz channel's name, unit, stored resolution and meaning."""

import math
from enum import IntFlag
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ..vessel import Vessel

NOTICE = 20  # minutes by which the bridge knows the next job's heading
POSITION_RANGE = 320.0  # m; a position reading goes no further


class Channel(NamedTuple):
    """A value divided by its `resolution` fits a 16-bit integer. No bridge can see `truth`."""

    unit: str
    resolution: float
    truth: bool
    description: str


class Status(IntFlag):
    """Bits of the `status` channel."""

    OFF_STATION = 1  # the job is abandoned
    GPS_DROPOUT = 2  # no fix arrived; the reading repeats the last one
    GPS_REJECTED = 4  # the observer took the fix for an outlier or frozen, and is dead reckoning
    SATURATED = 8  # the thrusters cannot give the force that the controller asks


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
    "faults": ("1", 1, "one bit for each kind of event under way, in the order of EVENTS"),
}
_BRIDGE = {
    "gps_north": ("m", 0.01, "measured position north of the setpoint"),
    "gps_east": ("m", 0.01, "measured position east of the setpoint"),
    "gyro_heading": ("degree", 0.02, "measured heading"),
    "mru_roll": ("degree", 0.02, "measured roll"),
    "mru_pitch": ("degree", 0.02, "measured pitch"),
    "anemometer_speed": ("m/s", 0.05, "measured wind speed, relative to the vessel"),
    "anemometer_angle": ("degree", 0.5, "measured wind, coming from, clockwise from the bow"),
    "measured_current_speed": ("m/s", 0.002, "read every 10 s"),
    "measured_current_direction": ("degree", 0.1, "going to; read every 10 s"),
    "measured_depth": ("m", 0.01, "read every 10 s"),
    "measured_wave_height": ("m", 0.01, "Hs; read every minute"),
    "measured_wave_period": ("s", 0.01, "Tp; read every minute"),
    "measured_wave_direction": ("degree", 0.1, "coming from; read every minute"),
    "estimate_north": ("m", 0.01, "the observer's position, wave motion filtered out"),
    "estimate_east": ("m", 0.01, "the observer's position, wave motion filtered out"),
    "heading_setpoint": ("degree", 0.1, "the heading that the controller holds now"),
    "heading_planned": ("degree", 0.1, f"the heading ordered for {NOTICE} minutes from now"),
    "gain": ("1", 1, "of the controller: 0 low, 1 medium, 2 high"),
    "power": ("kW", 1, "drawn by the thrusters"),
    "power_limit": ("kW", 1, "available to the thrusters"),
    "status": ("1", 1, "bits: 1 off station, 2 GPS dropout, 4 GPS rejected, 8 thrust saturated"),
    "thrusters_lost": ("1", 1, "one bit for each thruster that the DP system knows to be out"),
}
_THRUSTER = {
    "order": ("percent", 0.1, "thrust ordered, of nominal; a tunnel's is positive to starboard"),
    "feedback": ("percent", 0.1, "thrust reported, of nominal, before ventilation and wear"),
    "angle_order": ("degree", 0.5, "direction of thrust ordered, clockwise from the bow"),
    "angle_feedback": ("degree", 0.5, "direction of thrust reported, clockwise from the bow"),
}
SHIP_CHANNELS = (*_TRUTH, *_BRIDGE)  # all but the thrusters'


def channels(vessel: "Vessel", deepest: float = 0.0) -> dict[str, Channel]:
    """Every channel of a run of `vessel`, in water up to `deepest` metres deep."""
    bridge = dict(_BRIDGE)
    for number, thruster in enumerate(vessel.thrusters, start=1):
        for name, entry in _THRUSTER.items():
            if thruster.kind == "azimuth" or not name.startswith("angle"):
                bridge[f"thruster_{number}_{name}"] = entry
    table = {
        name: Channel(unit, resolution, name in _TRUTH, description)
        for name, (unit, resolution, description) in (_TRUTH | bridge).items()
    }
    largest = {
        "depth": deepest + 20,
        "measured_depth": deepest + 20,
        "power": vessel.thruster_power,
        "power_limit": vessel.thruster_power,
    }
    for name, value in largest.items():
        resolution = table[name].resolution
        table[name] = table[name]._replace(
            resolution=resolution * math.ceil(value / resolution / 32_000)
        )
    return table
