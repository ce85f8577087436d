"""A vessel: the fields of its TOML file, and the vessels that are shipped."""

from .description import (
    AIR_DENSITY,
    GRAVITY,
    MAX_THRUSTERS,
    WATER_DENSITY,
    Dynamics,
    Hull,
    SensorNoise,
    Thruster,
    Vessel,
    Windage,
    load_vessel,
)

__all__ = [
    "AIR_DENSITY",
    "GRAVITY",
    "MAX_THRUSTERS",
    "WATER_DENSITY",
    "Dynamics",
    "Hull",
    "SensorNoise",
    "Thruster",
    "Vessel",
    "Windage",
    "load_vessel",
]
