"""The sensors that a vessel has one of: motion unit, current meter, echo sounder and wave sensor.

`Sensors` also holds the position, heading and wind that the DP system has chosen to use.
"""

import math

from ..angles import wrap
from ..compiled import Record, block
from ..vessel import Vessel
from .noise import noise_at

# A wave sensor averages over many waves, so this share of its error lasts from minute to minute.
_WAVE_MEMORY = math.exp(-1 / 5)
_WAVE_RENEWAL = math.sqrt(1 - _WAVE_MEMORY**2)


class Sensors(Record):
    """The noise of the single sensors, and the latest value in use of every measured quantity."""

    # The keys of the noise streams.
    motion_key: int
    water_key: int
    wave_key: int
    # Standard deviations in SI units, as `vessel.SensorNoise` explains them.
    mru_noise: float
    current_speed_noise: float
    current_direction_noise: float
    depth_noise: float
    wave_height_noise: float
    wave_period_noise: float
    wave_direction_noise: float
    # The wave sensor's lasting errors, in standard deviations.
    wave_height_error: float
    wave_period_error: float
    wave_direction_error: float
    # The faults that the scenario sets.
    current_scale: float
    current_offset: float  # rad
    current_frozen: bool
    wave_scale: float
    wave_frozen: bool
    # The values in use.
    north: float  # m
    east: float  # m
    disagreement: float  # m between position references on different principles
    no_gnss: bool  # whether every GNSS receiver is silent
    no_fixes: bool  # whether every position reference is
    heading: float  # rad
    roll: float  # rad
    pitch: float  # rad
    wind_speed: float  # m/s
    wind_angle: float  # rad
    current_speed: float  # m/s
    current_direction: float  # rad
    depth: float  # m
    wave_height: float  # m
    wave_period: float  # s
    wave_direction: float  # rad


def sensors_of(vessel: Vessel) -> Sensors:
    noise = vessel.sensors
    return Sensors(
        mru_noise=math.radians(noise.mru),
        current_speed_noise=noise.current_speed,
        current_direction_noise=math.radians(noise.current_direction),
        depth_noise=noise.depth,
        wave_height_noise=noise.wave_height,
        wave_period_noise=noise.wave_period,
        wave_direction_noise=math.radians(noise.wave_direction),
    )


@block
def read_attitude(sensors: Sensors, tick: int, roll: float, pitch: float) -> None:
    """Read the motion unit, given the true roll and pitch in radians."""
    noise = noise_at(sensors.motion_key, tick)
    sensors.roll = roll + sensors.mru_noise * noise[0]
    sensors.pitch = pitch + sensors.mru_noise * noise[1]


@block
def read_water(sensors: Sensors, tick: int, speed: float, direction: float, depth: float) -> None:
    """Read the current meter and the echo sounder, given the true values in SI units."""
    noise = noise_at(sensors.water_key, tick)
    if not sensors.current_frozen:
        error = sensors.current_offset + sensors.current_direction_noise * noise[1]
        speed *= sensors.current_scale
        sensors.current_speed = abs(speed + sensors.current_speed_noise * noise[0])
        sensors.current_direction = wrap(direction + error)
    sensors.depth = max(depth + sensors.depth_noise * noise[2], 0.0)


@block
def read_waves(sensors: Sensors, tick: int, height: float, period: float, direction: float) -> None:
    """Read the wave sensor, given the true sea state in SI units. Call it once a minute."""
    noise = noise_at(sensors.wave_key, tick)
    sensors.wave_height_error = _renewed(sensors.wave_height_error, noise[0])
    sensors.wave_period_error = _renewed(sensors.wave_period_error, noise[1])
    sensors.wave_direction_error = _renewed(sensors.wave_direction_error, noise[2])
    if sensors.wave_frozen:
        return
    height *= sensors.wave_scale
    sensors.wave_height = height * math.exp(sensors.wave_height_noise * sensors.wave_height_error)
    sensors.wave_period = period * math.exp(sensors.wave_period_noise * sensors.wave_period_error)
    sensors.wave_direction = direction + sensors.wave_direction_noise * sensors.wave_direction_error


@block
def _renewed(error: float, noise: float) -> float:
    return _WAVE_MEMORY * error + _WAVE_RENEWAL * noise
