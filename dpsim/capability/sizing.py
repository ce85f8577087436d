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
from .envelope import Statics, factored_load

BLOCK_COEFFICIENT = 0.65
# The first guess of the nominal thrust at each end, as a multiple of the design load. Each end
# carries half the load after losses. The stern must also push ahead and avoid its forbidden zones.
_THRUST_OVER_LOAD = {"stern": 1.3, "bow": 0.75}
_MOST_THRUST = 0.1  # of the vessel's weight, for one thruster
_MOST_LOADING = 22e3  # N per diameter^3; above this, ventilation costs more than is gained
_ABEAM = 90  # degrees; the layout is symmetric, so one side stands for both
_GROWTH = 1.1  # the factor on an end's thrust in each step towards the design load
_MOST_POWER = 30_000.0  # kW, the most that a vessel file may give
_LOWEST_SHAFT = -10.0  # m above the keel, the least that a vessel file may give
_SOURCE = "The vessel estimated from these particulars"

Ends = dict[str, list[Thruster]]  # the thrusters at the "stern" and at the "bow"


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

    def warnings(self) -> list[str]:
        """Return a sentence for each estimate that the vessel's owner is likely to dispute."""
        vessel, warnings = self.vessel, []
        if any(map(_is_retractable, vessel.thrusters)):
            warnings.append(
                "The hull is too shallow for tunnels of the size needed, so they are taken to be "
                "lowered below the keel. If they are fixed, give --bow-power, or correct their "
                "diameter, z and power."
            )
        number = _design_number(vessel.hull.length)
        if (reached := int(Statics(vessel).level(_ABEAM, number))) < number:
            warnings.append(
                f"Its DP number abeam is {reached}, where {number} is usual for its length. It "
                "takes more thrusters, or stronger ones, to reach that."
            )
        return warnings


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

    usual = _layout(known, length, beam, draught)
    fields["name"] = known.name or f"Vessel of {length:g} m"
    fields["thrusters"] = [*usual["stern"], *usual["bow"]]
    ends = _sized(validate(fields, Vessel, _SOURCE), usual)
    sizing = f"for DP number {_design_number(length)} abeam"
    fields["thrusters"] = []
    for end, power in (("stern", known.azimuth_power), ("bow", known.bow_power)):
        for each in usual[end] if power else ends[end]:
            fields["thrusters"].append(each.model_dump() | {"power": power or each.power})
            place = f"thrusters[{len(fields['thrusters'])}]"
            if not power:
                rules[f"{place}.power"] = sizing
            if _is_retractable(each):
                rules[f"{place}.z"] = f"retractable, as the hull is too shallow {sizing}"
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


def _layout(known: Particulars, length: float, beam: float, draught: float) -> Ends:
    """Place the thrusters at the stern and the bow. Their power is a placeholder."""
    time_scale = _time_scale(length)

    def thruster(name: str, kind: str, *sizes: float) -> Thruster:
        place = dict(zip(("x", "y", "z", "diameter"), map(_rounded, sizes), strict=True))
        rates = {
            "ramp_time": _rounded(8 * time_scale, 2),
            "slew_rate": _rounded(12 / time_scale, 2),
        }
        fields = {"name": name, "kind": kind, "ducted": kind == "azimuth", "power": 1}
        return validate(fields | place | rates, Thruster, _SOURCE)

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


def _sized(vessel: Vessel, usual: Ends) -> Ends:
    """Size the thrusters until the static balance holds the design weather abeam.

    From a first guess, each step strengthens the end where that helps most. The steps stop short
    of the design weather only if no thruster can grow any more.
    """
    number = _design_number(vessel.hull.length)
    _, sway, _ = factored_load(exposure_of(vessel), math.radians(_ABEAM), number)

    def first_guess(end: str, thruster: Thruster) -> Thruster:
        share = _THRUST_OVER_LOAD[end] * abs(sway) / len(usual[end])
        return _powered(vessel, thruster, min(share, _MOST_LOADING * thruster.diameter**3))

    def tried(ends: Ends) -> tuple[float, Ends]:
        fitted = vessel.model_copy(update={"thrusters": (*ends["stern"], *ends["bow"])})
        return Statics(fitted).utilisation(_ABEAM, number), ends

    used, ends = tried({end: [first_guess(end, each) for each in usual[end]] for end in usual})
    while used > 1:
        steps = [ends | {end: [_grown(vessel, each) for each in ends[end]]} for end in ends]
        helpful = [step for step in map(tried, steps) if step[0] < used]
        if not helpful:
            break
        used, ends = min(helpful, key=lambda step: step[0])
    return ends


def _grown(vessel: Vessel, thruster: Thruster) -> Thruster:
    """Return `thruster` one step stronger.

    A propeller that would be overloaded gets larger, and goes deeper in the same proportion.
    """
    thrust = min(_GROWTH * thruster.nominal_thrust, _MOST_THRUST * vessel.mass * GRAVITY)
    diameter = _rounded((thrust / _MOST_LOADING) ** (1 / 3))
    if diameter > thruster.diameter:
        depth = (vessel.hull.draught - thruster.z) * diameter / thruster.diameter
        z = _rounded(max(vessel.hull.draught - depth, _LOWEST_SHAFT))
        thruster = thruster.model_copy(update={"diameter": diameter, "z": z})
    return _powered(vessel, thruster, thrust)


def _powered(vessel: Vessel, thruster: Thruster, thrust: float) -> Thruster:
    """Return `thruster` with the power for a nominal `thrust` (N), as far as the hull bears it."""
    thrust = min(thrust, _MOST_THRUST * vessel.mass * GRAVITY)
    power = thruster.power * (thrust / thruster.nominal_thrust) ** POWER_EXPONENT
    return thruster.model_copy(update={"power": _rounded(min(max(power, 1), _MOST_POWER), 2)})


def _is_retractable(thruster: Thruster) -> bool:
    """Return whether `thruster` is a tunnel that reaches below the keel."""
    return thruster.kind == "tunnel" and thruster.z < thruster.diameter / 2


def _in_brief(rules: dict[str, str]) -> list[str]:
    """List the estimated fields, naming a wholly estimated section only once."""
    whole = ("dynamics", "sensors")
    return sorted({place.split(".")[0] if place.startswith(whole) else place for place in rules})


def _rounded(value: float, digits: int = 3) -> float:
    return float(f"{value:.{digits}g}")
