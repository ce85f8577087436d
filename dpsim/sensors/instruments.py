"""The sensors' readings: the true value plus each sensor's noise and faults."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weather_data.clock import STEP
from weather_data.synthesis.noise import NORMAL

from ..angles import clip, wrap
from ..compiled import Record, block
from ..loads.exposure import Flow
from ..log.channels import POSITION_RANGE
from ..vessel import Vessel

DRAWS = 12  # random numbers used in each tick
# The wave sensor averages over many waves, so its error is correlated from minute to minute.
_WAVE_MEMORY = math.exp(-1 / 5)
_WAVE_RENEWAL = math.sqrt(1 - _WAVE_MEMORY**2)
_ANEMOMETER_RANGE = 150.0  # m/s


class Noise(NamedTuple):
    """The standard normal numbers for the sensors that are read at every tick."""

    wander_north: float
    wander_east: float
    north: float
    east: float
    gyro: float
    roll: float
    pitch: float
    wind_speed: float
    wind_angle: float


class SlowNoise(NamedTuple):
    """Standard normal numbers for the current meter, echo sounder or wave sensor."""

    first: float
    second: float
    third: float


class Sensors(Record):
    """The noise levels, slowly varying errors and latest readings of all sensors."""

    # Noise levels are standard deviations in SI units. `vessel.SensorNoise` describes them.
    gps_memory: float  # share of the wandering error left after a tick
    gps_renewal: float  # m, the new error added to it in each tick
    gps_noise: float
    gyro_noise: float
    mru_noise: float
    wind_speed_noise: float
    wind_angle_noise: float
    current_speed_noise: float
    current_direction_noise: float
    depth_noise: float
    wave_height_noise: float
    wave_period_noise: float
    wave_direction_noise: float

    # Errors that carry over from one reading to the next.
    wander_north: float  # m
    wander_east: float  # m
    wave_height_error: float  # in standard deviations
    wave_period_error: float
    wave_direction_error: float

    # The latest readings.
    north: float  # m
    east: float  # m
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


class SensorFaults(Record):
    """The sensor faults under way. Each error is offset + rate x the ticks since `origin`."""

    origin: int
    north_offset: float  # m
    north_rate: float
    east_offset: float  # m
    east_rate: float
    gyro_offset: float  # rad
    gyro_rate: float
    wind_scale: float
    wind_offset: float  # rad
    gps_dropout: bool
    gps_frozen: bool
    gyro_frozen: bool
    wind_frozen: bool


def sensors_of(vessel: Vessel) -> Sensors:
    noise = vessel.sensors
    memory = math.exp(-STEP / noise.gps_memory)
    return Sensors(
        gps_memory=memory,
        gps_renewal=noise.gps * math.sqrt(1 - memory**2),
        gps_noise=noise.gps_jitter,
        gyro_noise=math.radians(noise.gyro),
        mru_noise=math.radians(noise.mru),
        wind_speed_noise=noise.wind_speed,
        wind_angle_noise=math.radians(noise.wind_angle),
        current_speed_noise=noise.current_speed,
        current_direction_noise=math.radians(noise.current_direction),
        depth_noise=noise.depth,
        wave_height_noise=noise.wave_height,
        wave_period_noise=noise.wave_period,
        wave_direction_noise=math.radians(noise.wave_direction),
    )


@block
def noise_at(draws: NDArray[np.uint16], row: int) -> Noise:
    return Noise(
        _normal(draws, row, 0),
        _normal(draws, row, 1),
        _normal(draws, row, 2),
        _normal(draws, row, 3),
        _normal(draws, row, 4),
        _normal(draws, row, 5),
        _normal(draws, row, 6),
        _normal(draws, row, 7),
        _normal(draws, row, 8),
    )


@block
def slow_noise_at(draws: NDArray[np.uint16], row: int) -> SlowNoise:
    return SlowNoise(_normal(draws, row, 9), _normal(draws, row, 10), _normal(draws, row, 11))


@block
def _normal(draws: NDArray[np.uint16], row: int, column: int) -> float:
    return np.float64(NORMAL[draws[row, column]])


@block
def wander(sensors: Sensors, noise: Noise) -> None:
    """Advance the slow GPS error, a first-order Gauss-Markov process, by one tick."""
    memory, renewal = sensors.gps_memory, sensors.gps_renewal
    sensors.wander_north = memory * sensors.wander_north + renewal * noise.wander_north
    sensors.wander_east = memory * sensors.wander_east + renewal * noise.wander_east


@block
def read_pose(
    sensors: Sensors, faults: SensorFaults, noise: Noise, tick: int, pose: tuple[float, ...]
) -> None:
    """Read the GPS and the gyro, given the true north (m), east (m) and heading (rad)."""
    age = tick - faults.origin
    if not (faults.gps_dropout or faults.gps_frozen):
        north = pose[0] + sensors.wander_north + sensors.gps_noise * noise.north
        east = pose[1] + sensors.wander_east + sensors.gps_noise * noise.east
        sensors.north = clip(north + faults.north_offset + faults.north_rate * age, POSITION_RANGE)
        sensors.east = clip(east + faults.east_offset + faults.east_rate * age, POSITION_RANGE)
    if not faults.gyro_frozen:
        error = sensors.gyro_noise * noise.gyro + faults.gyro_offset + faults.gyro_rate * age
        sensors.heading = pose[2] + error


@block
def read_attitude(sensors: Sensors, noise: Noise, roll: float, pitch: float) -> None:
    """Read the motion reference unit, given the true roll and pitch (rad)."""
    sensors.roll = roll + sensors.mru_noise * noise.roll
    sensors.pitch = pitch + sensors.mru_noise * noise.pitch


@block
def read_wind(sensors: Sensors, faults: SensorFaults, noise: Noise, wind: Flow) -> None:
    """Read the anemometer, given the wind relative to the vessel."""
    if not faults.wind_frozen:
        speed = faults.wind_scale * wind.speed + sensors.wind_speed_noise * noise.wind_speed
        sensors.wind_speed = min(abs(speed), _ANEMOMETER_RANGE)
        error = sensors.wind_angle_noise * noise.wind_angle + faults.wind_offset
        sensors.wind_angle = wind.angle + error


@block
def read_water(
    sensors: Sensors, noise: SlowNoise, speed: float, direction: float, depth: float
) -> None:
    """Read the current meter and the echo sounder."""
    sensors.current_speed = abs(speed + sensors.current_speed_noise * noise.first)
    sensors.current_direction = wrap(direction + sensors.current_direction_noise * noise.second)
    sensors.depth = max(depth + sensors.depth_noise * noise.third, 0.0)


@block
def read_waves(
    sensors: Sensors, noise: SlowNoise, height: float, period: float, direction: float
) -> None:
    """Read the wave sensor. Its error model assumes one call a minute."""
    sensors.wave_height_error = _renewed(sensors.wave_height_error, noise.first)
    sensors.wave_period_error = _renewed(sensors.wave_period_error, noise.second)
    sensors.wave_direction_error = _renewed(sensors.wave_direction_error, noise.third)
    sensors.wave_height = height * math.exp(sensors.wave_height_noise * sensors.wave_height_error)
    sensors.wave_period = period * math.exp(sensors.wave_period_noise * sensors.wave_period_error)
    sensors.wave_direction = direction + sensors.wave_direction_noise * sensors.wave_direction_error


@block
def _renewed(error: float, noise: float) -> float:
    return _WAVE_MEMORY * error + _WAVE_RENEWAL * noise
