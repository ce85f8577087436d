"""A vessel: the fields of its TOML file, and the vessels that are shipped."""

from .description import (
    AIR_DENSITY,
    GRAVITY,
    MAX_THRUSTERS,
    WATER_DENSITY,
    Dynamics,
    Hull,
    Thruster,
    Vessel,
    Windage,
    load_vessel,
)
from .sensors import Anemometer, Gyro, PositionReference, Sensor, SensorNoise

__all__ = [
    "AIR_DENSITY",
    "GRAVITY",
    "MAX_THRUSTERS",
    "WATER_DENSITY",
    "Anemometer",
    "Dynamics",
    "Gyro",
    "Hull",
    "PositionReference",
    "Sensor",
    "SensorNoise",
    "Thruster",
    "Vessel",
    "Windage",
    "load_vessel",
]
