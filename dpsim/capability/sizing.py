"""Estimate a whole vessel from a few particulars.

The proportions are round figures between those of R/V Gunnerus (34 m), the supply vessel of the
Marine Systems Simulator (83 m) and two offshore ships with published capability (87 and 99 m).
"""

import math
from itertools import cycle
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from ..loads.exposure import exposure_of
from ..settings import Settings, validate
from ..vessel import GRAVITY, WATER_DENSITY, Dynamics, SensorNoise, Thruster, Vessel
from .balance import POWER_EXPONENT
from .envelope import factored_load

BLOCK_COEFFICIENT = 0.65
# The nominal thrust at each end, as a multiple of the design load. Each end carries half the load
# after losses. The stern must also push ahead and avoid its forbidden zones.
_THRUST_OVER_LOAD = {"stern": 1.3, "bow": 0.75}
_MOST_THRUST = 0.1  # of the vessel's weight, for one thruster
_MOST_LOADING = 22e3  # N per diameter^3; above this, ventilation costs more than is gained
_SOURCE = "The vessel estimated from these particulars"


class Particulars(Settings):
    """What is known of a vessel. Whatever is None is estimated."""

    name: str | None = Field(None, min_length=1, max_length=80)
    length: float | None = Field(None, ge=8, le=400)
    beam: float | None = Field(None, ge=2, le=100)
    draught: float | None = Field(None, ge=0.5, le=30)
    displacement: float | None = Field(None, ge=5, le=500_000)
    front_area: float | None = Field(None, ge=1, le=10_000)
    side_area: float | None = Field(None, ge=1, le=30_000)
    azimuths: int = Field(2, ge=1, le=4)
    tunnels: int = Field(2, ge=0, le=4)
    bow_azimuths: int = Field(0, ge=0, le=2)
    azimuth_power: float | None = Field(None, ge=1, le=30_000)
    bow_power: float | None = Field(None, ge=1, le=30_000)

    @model_validator(mode="after")
    def _has_a_bow_thruster(self) -> Self:
        if not self.tunnels + self.bow_azimuths:
            raise ValueError("to hold its heading, a vessel needs a tunnel or a bow azimuth")
        return self


class Estimate(NamedTuple):
    """A vessel, and the rule used for each estimated field, by names such as "hull.beam"."""

    vessel: Vessel
    rules: dict[str, str]


def estimate_vessel(known: Particulars) -> Estimate:
    """Complete `known` with the proportions of a typical offshore vessel."""
    fields: dict[str, Any] = {"hull": {}, "windage": {}, "dynamics": {}}
    rules: dict[str, str] = {}

    def take(place: str, guess: float, rule: str, given: float | None = None) -> float:
        section, name = place.split(".")
        fields[section][name] = _rounded(guess) if given is None else given
        if given is None:
            rules[place] = rule
        return fields[section][name]

    length = take("hull.length", *_length(known), known.length)
    beam = take("hull.beam", 0.81 * length**0.7, "0.81 length^0.7", known.beam)
    per_metre = BLOCK_COEFFICIENT * length * beam * WATER_DENSITY / 1e3  # tonnes
    block = f"block coefficient {BLOCK_COEFFICIENT}"
    deep = (
        (known.displacement / per_metre, block) if known.displacement else (beam / 3.5, "beam/3.5")
    )
    draught = take("hull.draught", *deep, known.draught)
    take("hull.displacement", per_metre * draught, block, known.displacement)
    take("hull.submerged_length", 1.05 * length, "1.05 length")
    take("hull.submerged_centre", 0, "midships")
    take("hull.bow_angle", 26, "typical")
    take("hull.aft_waterplane", 1.03, "typical")
    take("hull.side_area", 0.98 * length * draught, "0.98 length x draught")
    take("hull.side_centre", 0, "midships")
    take("hull.skeg_end", -0.45 * length, "-0.45 length; delete it if there is no skeg")
    take("windage.front_area", 1.1 * beam**2, "1.1 beam^2", known.front_area)
    take("windage.side_area", 0.7 * length * beam, "0.7 length x beam", known.side_area)
    take("windage.side_centre", 0.06 * length, "0.06 length, for a deckhouse forward")
    take("dynamics.yaw_decay", 41 * _time_scale(length), "typical")
    take("dynamics.roll_period", min(max(0.55 * beam, 2), 40), "0.55 s a metre of beam")
    rules = {f"dynamics.{name}": "typical" for name in Dynamics.model_fields} | rules
    rules |= {f"sensors.{name}": "typical" for name in SensorNoise.model_fields}

    ends = _layout(known, length, beam, draught)
    fields["name"] = known.name or f"Vessel of {length:g} m"
    fields["thrusters"] = [*ends["stern"], *ends["bow"]]
    unpowered = validate(fields, Vessel, _SOURCE)
    for end, power in (("stern", known.azimuth_power), ("bow", known.bow_power)):
        for each in ends[end]:
            each["power"] = power or _power(unpowered, Thruster(**each), end, len(ends[end]))
    for number, each in enumerate(fields["thrusters"], start=1):
        if not (known.azimuth_power if each in ends["stern"] else known.bow_power):
            rules[f"thrusters[{number}].power"] = (
                f"for up to DP number {_design_number(length)} abeam"
            )
    typical = "x", "y", "z", "diameter", "ducted", "ramp_time", "slew_rate"
    rules |= {f"thrusters.{name}": "typical" for name in typical}
    if min(map(len, ends.values())) > 1:
        # Their power is not guessed: a guess would throttle thrusters that the user corrects.
        for each, board in zip(fields["thrusters"], cycle("AB")):
            each["switchboard"] = board
        rules["thrusters.switchboard"] = "alternating"
    return Estimate(validate(fields | {"estimated": _in_brief(rules)}, Vessel, _SOURCE), rules)


def _length(known: Particulars) -> tuple[float, str]:
    """Estimate the length (m) from the particulars given, and name the rule used."""
    tonnes = BLOCK_COEFFICIENT * WATER_DENSITY / 1e3 * 0.81**2 / 3.5  # over length^2.4
    if known.displacement:
        return (known.displacement / tonnes) ** (1 / 2.4), "from the displacement"
    if beam := known.beam or 3.5 * (known.draught or 0):
        return (beam / 0.81) ** (1 / 0.7), "from the beam or draught"
    return 50, "no size was given"


def _layout(
    known: Particulars, length: float, beam: float, draught: float
) -> dict[str, list[dict[str, Any]]]:
    """Place the thrusters at the stern and the bow. Their power is a placeholder."""
    time_scale = _time_scale(length)

    def thruster(name: str, kind: str, *sizes: float) -> dict[str, Any]:
        place = dict(zip(("x", "y", "z", "diameter"), map(_rounded, sizes), strict=True))
        rates = {
            "ramp_time": _rounded(8 * time_scale, 2),
            "slew_rate": _rounded(12 / time_scale, 2),
        }
        return {"name": name, "kind": kind, "ducted": kind == "azimuth", "power": 1} | place | rates

    # On a shallow hull, azimuths keep their usual size and depth, and so reach below the keel.
    usual = max(draught, beam / 3.5, 0.2 * length**0.7)
    large = min(0.6 * usual, beam / (known.azimuths + 1.5), 7)
    across = np.linspace(-0.3, 0.3, known.azimuths) * beam if known.azimuths > 1 else [0]
    stern = [
        thruster(f"Azimuth {n}", "azimuth", -0.48 * length, y, draught - 0.67 * usual, large)
        for n, y in enumerate(across, start=1)
    ]
    bore = min(0.5 * draught, 0.06 * length, 6)
    bow = [
        thruster(
            f"Tunnel {n + 1}", "tunnel", 0.43 * length - 1.4 * bore * n, 0, 0.3 * draught, bore
        )
        for n in range(known.tunnels)
    ]
    size = min(0.5 * usual, 6)
    bow += [
        thruster(f"Bow azimuth {n + 1}", "azimuth", (0.3 - 0.1 * n) * length, 0, -0.7 * size, size)
        for n in range(known.bow_azimuths)
    ]
    return {"stern": stern, "bow": bow}


def _time_scale(length: float) -> float:
    """Return the factor on a 34 m vessel's time constants: Froude scaling if smaller, else 1."""
    return min(math.sqrt(length / 34), 1)


def _design_number(length: float) -> int:
    """Return the DP number to size the thrusters for.

    It is lower for a small hull, whose propellers would draw air in higher seas.
    """
    return 5 if length < 15 else 6 if length < 30 else 7


def _power(vessel: Vessel, thruster: Thruster, end: str, count: int) -> float:
    """Return the kW that `thruster`, one of `count` at its `end`, needs for the design load."""
    number = _design_number(vessel.hull.length)
    _, sway, _ = factored_load(exposure_of(vessel), math.pi / 2, number)
    thrust = min(
        _THRUST_OVER_LOAD[end] * abs(sway) / count,
        _MOST_THRUST * vessel.mass * GRAVITY,
        _MOST_LOADING * thruster.diameter**3,
    )
    power = thruster.power * (thrust / thruster.nominal_thrust) ** POWER_EXPONENT
    return _rounded(min(max(power, 1), 30_000), 2)


def _in_brief(rules: dict[str, str]) -> list[str]:
    """List the estimated fields, naming a wholly estimated section only once."""
    whole = ("dynamics", "sensors")
    return sorted({place.split(".")[0] if place.startswith(whole) else place for place in rules})


def _rounded(value: float, digits: int = 3) -> float:
    return float(f"{value:.{digits}g}")
