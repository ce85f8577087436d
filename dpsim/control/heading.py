"""The heading setpoint: it turns steadily to the heading ordered, or into the weather."""

import math

from ..angles import atan2, clip, sin_cos, wrap
from ..compiled import Record, block
from ..loads.exposure import Exposure
from ..loads.waves import reflection
from ..sensors.instruments import Sensors

TURN_RATE = math.radians(20) / 60  # rad/s
_VANE_MEMORY = 300.0  # s


class Helm(Record):
    weathervane: bool
    order: float  # rad
    planned: float  # rad, the order that is due next
    setpoint: float  # rad
    rate: float  # rad/s
    weather_north: float  # N, towards where the weather comes from
    weather_east: float


@block
def steer(helm: Helm, dt: float) -> None:
    turn = clip(wrap(helm.order - helm.setpoint), TURN_RATE * dt)
    helm.setpoint += turn
    helm.rate = turn / dt


@block
def watch_weather(helm: Helm, hull: Exposure, sensors: Sensors, interval: float) -> None:
    """Average the directions of wind and waves, each weighted by its load on the beam."""
    wind = hull.wind_sway * sensors.wind_speed**2
    waves = hull.wave_sway * sensors.wave_height**2 * reflection(hull, sensors.wave_period)[1]
    wind_east, wind_north = sin_cos(wrap(sensors.heading + sensors.wind_angle))
    wave_east, wave_north = sin_cos(wrap(sensors.wave_direction))
    share = interval / _VANE_MEMORY
    helm.weather_north += share * (wind * wind_north + waves * wave_north - helm.weather_north)
    helm.weather_east += share * (wind * wind_east + waves * wave_east - helm.weather_east)
    helm.order = helm.planned = atan2(helm.weather_east, helm.weather_north)
