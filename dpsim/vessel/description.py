"""A vessel as its TOML file describes it.

Positions are metres from midships (half the length between perpendiculars): x forward, y to
starboard, and z up from the keel.
"""

import math
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from ..settings import Settings, load_named
from .sensors import (
    USUAL_ANEMOMETERS,
    USUAL_GYROS,
    USUAL_REFERENCES,
    Anemometer,
    Gyro,
    PositionReference,
    Sensor,
    SensorNoise,
)

WATER_DENSITY = 1026.0  # kg/m3, DNV-ST-0111
AIR_DENSITY = 1.226  # kg/m3, DNV-ST-0111
GRAVITY = 9.81  # m/s2
MAX_THRUSTERS = 12

# DNV-ST-0111 Level 1: the factor for the kind of propeller, and the mechanical efficiency.
_PROPELLER_FACTOR = {"open": 800.0, "ducted": 1200.0, "tunnel": 900.0}
_MECHANICAL_EFFICIENCY = 0.93


class Hull(Settings):
    """The dimensions and shape of the hull under water."""

    length: float = Field(ge=8, le=400, description="m, between perpendiculars")
    beam: float = Field(ge=2, le=100, description="m, at the waterline")
    draught: float = Field(ge=0.5, le=30, description="m")
    displacement: float = Field(ge=5, le=500_000, description="tonnes")
    submerged_length: float = Field(ge=8, le=450, description="m, overall under water")
    submerged_centre: float = Field(0, ge=-50, le=50, description="m, x of that length's middle")
    bow_angle: float = Field(ge=5, le=90, description="degrees, half the waterline's entrance")
    aft_waterplane: float = Field(1, ge=0.5, le=1.5, description="waterplane coefficient, aft half")
    side_area: float = Field(ge=2, le=12_000, description="m2, under water, seen from abeam")
    side_centre: float = Field(0, ge=-100, le=100, description="m, x of that area's centre")
    skeg_end: float | None = Field(None, ge=-225, le=225, description="m, x of a skeg's aft end")


class Windage(Settings):
    """The areas above water that the wind acts on."""

    front_area: float = Field(ge=1, le=10_000, description="m2, above water, seen from ahead")
    side_area: float = Field(ge=1, le=30_000, description="m2, above water, seen from abeam")
    side_centre: float = Field(0, ge=-100, le=100, description="m, x of the side area's centre")


class Dynamics(Settings):
    """Inertia and damping. The defaults are R/V Gunnerus's at low frequency, from MCSimPython."""

    centre_of_gravity: float = Field(0, ge=-50, le=50, description="m, its x")
    yaw_radius: float = Field(0.25, ge=0.15, le=0.4, description="of gyration, share of length")
    added_surge: float = Field(0.160, ge=0, le=3, description="added mass, share of displacement")
    added_sway: float = Field(0.796, ge=0, le=3, description="added mass, share of displacement")
    added_yaw: float = Field(0.925, ge=0, le=3, description="added inertia, share of the hull's")
    yaw_decay: float = Field(41, ge=5, le=1000, description="s, time constant of a slow free turn")
    roll_period: float = Field(ge=2, le=40, description="s, natural")
    roll_damping: float = Field(0.12, ge=0.02, le=0.5, description="share of critical")


class Thruster(Settings):
    """One azimuth or tunnel thruster."""

    name: str = Field(min_length=1, max_length=40, description="as the console shows it")
    kind: Literal["azimuth", "tunnel"] = Field(description="azimuth or tunnel")
    x: float = Field(ge=-225, le=225, description="m, forward of midships")
    y: float = Field(0, ge=-50, le=50, description="m, to starboard of the centreline")
    z: float = Field(ge=-10, le=30, description="m, shaft above the keel")
    diameter: float = Field(ge=0.1, le=8, description="m, of the propeller")
    power: float = Field(ge=1, le=30_000, description="kW, at full thrust")
    ducted: bool = Field(False, description="whether an azimuth's propeller has a nozzle")
    thrust: float | None = Field(
        None, ge=0.1, le=5000, description="kN, nominal; by DNV's formula if left out"
    )
    ramp_time: float = Field(8, ge=1, le=30, description="s, from zero to full thrust")
    slew_rate: float = Field(12, ge=3, le=40, description="degrees/s, of an azimuth")
    switchboard: str | None = Field(None, description="thrusters on one switchboard fail together")

    @property
    def nominal_thrust(self) -> float:
        """The thrust before losses, in N."""
        if self.thrust is not None:
            return 1e3 * self.thrust
        propeller = "tunnel" if self.kind == "tunnel" else "ducted" if self.ducted else "open"
        size = self.diameter * self.power * _MECHANICAL_EFFICIENCY
        return _PROPELLER_FACTOR[propeller] * size ** (2 / 3)


class Vessel(Settings):
    """A vessel's hull, windage, dynamics, sensors and thrusters.

    `load_vessel` reads one from a TOML file. docs/vessels.md lists each field with its unit.
    """

    name: str = Field(min_length=1, max_length=80, description="as reports show it")
    estimated: tuple[str, ...] = Field((), description="the fields that are estimates")
    bandwidth: float | None = Field(
        None,
        ge=0.02,
        le=0.12,  # Above this, the loop oscillates at high gain, as the wave filter lags.
        description="rad/s, of the controller at medium gain; from thrust and mass if left out",
    )
    thruster_bias: float = Field(
        0.15,
        ge=0,
        le=0.5,
        description="share of full thrust with which azimuths push against each other; 0 is off",
    )
    switchboards: dict[str, float] = Field(
        {}, description="kW generated on each switchboard; unlimited if left out"
    )
    hull: Hull
    windage: Windage
    dynamics: Dynamics
    sensors: SensorNoise = SensorNoise()
    references: tuple[PositionReference, ...] = Field(USUAL_REFERENCES, min_length=1, max_length=8)
    gyros: tuple[Gyro, ...] = Field(USUAL_GYROS, min_length=1, max_length=4)
    anemometers: tuple[Anemometer, ...] = Field(USUAL_ANEMOMETERS, min_length=1, max_length=4)
    thrusters: tuple[Thruster, ...] = Field(max_length=MAX_THRUSTERS)

    @model_validator(mode="after")
    def _parts_fit_together(self) -> Self:
        hull, length = self.hull, self.hull.length
        box = length * hull.beam * hull.draught * WATER_DENSITY / 1e3
        profile = length * hull.draught
        ranges = {
            "hull.displacement": (hull.displacement, 0.15 * box, 1.1 * box),
            "hull.submerged_length": (hull.submerged_length, 0.8 * length, 1.3 * length),
            "hull.side_area": (hull.side_area, 0.3 * profile, 1.4 * profile),
            "windage.front_area": (self.windage.front_area, 1, 5 * hull.beam**2),
            "windage.side_area": (self.windage.side_area, 1, length**2),
        }
        for field, centre in {
            "hull.submerged_centre": hull.submerged_centre,
            "hull.side_centre": hull.side_centre,
            "windage.side_centre": self.windage.side_centre,
            "dynamics.centre_of_gravity": self.dynamics.centre_of_gravity,
        }.items():
            ranges[field] = (centre, -0.25 * length, 0.25 * length)
        for number, each in enumerate(self.thrusters, start=1):
            field = f"thrusters[{number}]"
            ranges[f"{field}.x"] = (each.x, -0.65 * length, 0.65 * length)
            ranges[f"{field}.y"] = (each.y, -0.55 * hull.beam, 0.55 * hull.beam)
            ranges[f"{field}.z"] = (each.z, -10, hull.draught - each.diameter / 4)
            weight = hull.displacement * GRAVITY  # kN
            ranges[f"{field}.thrust"] = (each.nominal_thrust / 1e3, 0.1, 0.25 * weight)
        for number, reference in enumerate(() if self.unknown else self.references, start=1):
            ranges[f"references[{number}].x"] = (reference.x, -0.65 * length, 0.65 * length)
            ranges[f"references[{number}].y"] = (reference.y, -hull.beam, hull.beam)
        for board, power in self.switchboards.items():
            ranges[f"switchboards.{board}"] = (power, 1, 500_000)
        for field, (value, low, high) in ranges.items():
            if not low <= value <= high:
                allowed = f"at least {low:.6g} and at most {high:.6g}"
                raise ValueError(f"{field} = {value:g}: for this vessel it must be {allowed}")
        return self

    @model_validator(mode="after")
    def _thrusters_can_hold_station(self) -> Self:
        names = [each.name.casefold() for each in self.thrusters]
        if len(set(names)) < len(names):
            raise ValueError("thrusters: each needs a name of its own")
        if not any(each.kind == "azimuth" for each in self.thrusters):
            raise ValueError("thrusters: one must be an azimuth, as tunnels only push sideways")
        levers = [(each.x, each.y if each.kind == "azimuth" else None) for each in self.thrusters]
        if len({x for x, _ in levers}) < 2 and len({y for _, y in levers} - {None}) < 2:
            raise ValueError("thrusters: at least two must stand apart, to hold the heading")
        for number, each in enumerate(self.thrusters, start=1):
            if self.switchboards and each.switchboard not in self.switchboards:
                raise ValueError(
                    f"thrusters[{number}].switchboard = {each.switchboard!r}: "
                    f"must be one of {', '.join(self.switchboards)}"
                )
        return self

    @model_validator(mode="after")
    def _sensors_can_be_told_apart(self) -> Self:
        names = [each.name.casefold() for group in self.sensor_groups.values() for each in group]
        if len(set(names)) < len(names):
            raise ValueError("references, gyros and anemometers: each needs a name of its own")
        return self

    @property
    def sensor_groups(self) -> dict[str, tuple[Sensor, ...]]:
        """The redundant sensors, under the word that the names of their channels begin with."""
        return {"reference": self.references, "gyro": self.gyros, "anemometer": self.anemometers}

    @property
    def unknown(self) -> bool:
        """Whether only her sensors are known, and hull and thrusters are stand-ins."""
        return "all" in self.estimated

    @property
    def mass(self) -> float:
        """The displacement in kg."""
        return 1e3 * self.hull.displacement

    @property
    def thruster_power(self) -> float:
        """The power that all thrusters together draw at full thrust, in kW."""
        return math.fsum(each.power for each in self.thrusters)


def load_vessel(name_or_path: str | Path | None = None) -> Vessel:
    """Read and check a vessel.

    Args:
        name_or_path: A shipped vessel ("default" or "supply"), or the path of a TOML file. None
            means "default".

    Raises:
        InputError: The file does not exist, or a field is missing, unknown or out of range.
    """
    return load_named(name_or_path or "default", Path(__file__).with_name("shipped"), Vessel)
