"""Random vessels, and wrong descriptions of them.

Each begins as the estimator's typical vessel of her length. A pair of numbers below is the range of
a factor on a typical value, unless it has a unit.
"""

from contextlib import suppress
from typing import Any

from numpy.random import Generator

from dpsim import Vessel
from dpsim.capability.balance import POWER_EXPONENT
from dpsim.capability.sizing import Particulars, estimate_vessel
from dpsim.control.controller import natural_frequency
from dpsim.settings import validate
from dpsim.vessel import WATER_DENSITY
from weather_data import InputError

from .draws import between, happens

LENGTHS = 16.0, 160.0  # m
_STERN_AZIMUTHS = 1, 2, 2, 2, 2, 3, 4
_BOWS = (1, 0), (2, 0), (2, 0), (3, 0), (1, 1), (2, 1), (0, 1), (1, 2)  # tunnels and azimuths
_BLOCK_COEFFICIENTS = 0.5, 0.8
_THRUST = 0.6, 2.2
_BOW_THRUST = 0.45, 1.4  # on top of that
_DYNAMICS = {
    "added_surge": (0.5, 1.5),
    "added_sway": (0.65, 1.4),
    "added_yaw": (0.6, 1.3),
    "yaw_decay": (0.3, 2.0),
    "roll_period": (0.8, 1.3),
    "roll_damping": (0.5, 1.7),
}
_SENSOR_NOISE = 0.7, 2.0
_BIAS = 0.6, 1.7
_BANDWIDTH = 0.6, 1.2
_FASTEST_BANDWIDTH = 0.11  # rad/s
_DESCRIPTION_ERROR = 0.65, 1.5

Fields = dict[str, Any]


def random_vessel(random: Generator, name: str, length: float | None = None) -> Vessel:
    """Draw a vessel: her hull, thrusters, controller and sensors. Her `length` (m) may be given."""
    length = length or between(random, *LENGTHS)
    typical = estimate_vessel(Particulars(length=length)).vessel
    while True:
        with suppress(InputError):  # Parts that do not fit together are drawn again.
            fields = estimate_vessel(_particulars(random, typical)).vessel.model_dump()
            _vary_hull(random, fields)
            _vary_thrusters(random, fields)
            noise = fields["sensors"].items()
            fields["sensors"] = {key: v * between(random, *_SENSOR_NOISE) for key, v in noise}
            fields["thruster_bias"] *= between(random, *_BIAS) * happens(random, 0.9)
            vessel = validate(fields | {"name": name, "estimated": ()}, Vessel, name)
            if happens(random, 0.5):
                return vessel
            tuned = natural_frequency(vessel) * between(random, *_BANDWIDTH)
            return vessel.model_copy(update={"bandwidth": min(tuned, _FASTEST_BANDWIDTH)})


def misdescribed(random: Generator, vessel: Vessel) -> Vessel:
    """Return `vessel` as a careless file describes her, with areas, mass and thrust all wrong."""

    def wrong(part: Any, *names: str) -> Any:
        values = {n: getattr(part, n) * between(random, *_DESCRIPTION_ERROR) for n in names}
        return part.model_copy(update=values)

    error = {each.kind: between(random, *_DESCRIPTION_ERROR) for each in vessel.thrusters}
    thrusters = tuple(
        each.model_copy(update={"thrust": each.nominal_thrust / 1e3 * error[each.kind]})
        for each in vessel.thrusters
    )
    hull = wrong(vessel.hull, "displacement", "side_area", "bow_angle")
    windage = wrong(vessel.windage, "front_area", "side_area")
    return vessel.model_copy(update={"hull": hull, "windage": windage, "thrusters": thrusters})


def _particulars(random: Generator, typical: Vessel) -> Particulars:
    length = typical.hull.length
    beam = typical.hull.beam * between(random, 0.8, 1.25)
    draught = typical.hull.draught * between(random, 0.75, 1.35)
    box = length * beam * draught * WATER_DENSITY / 1e3  # tonnes
    tunnels, bow_azimuths = _BOWS[random.integers(len(_BOWS))]
    return Particulars(
        length=length,
        beam=beam,
        draught=draught,
        displacement=box * random.uniform(*_BLOCK_COEFFICIENTS),
        front_area=typical.windage.front_area * between(random, 0.6, 1.5),
        side_area=typical.windage.side_area * between(random, 0.6, 1.5),
        azimuths=int(random.choice(_STERN_AZIMUTHS)),
        tunnels=tunnels,
        bow_azimuths=bow_azimuths,
    )


def _vary_hull(random: Generator, fields: Fields) -> None:
    hull, length = fields["hull"], fields["hull"]["length"]
    hull["bow_angle"] *= between(random, 0.7, 1.5)
    hull["side_centre"] = length * random.uniform(-0.04, 0.03)
    if happens(random, 0.5):
        hull["skeg_end"] = None
    fields["windage"]["side_centre"] = length * random.uniform(-0.08, 0.15)
    for name, factors in _DYNAMICS.items():
        fields["dynamics"][name] *= between(random, *factors)


def _vary_thrusters(random: Generator, fields: Fields) -> None:
    thrust, bow_thrust = between(random, *_THRUST), between(random, *_BOW_THRUST)
    lever, slowness = random.uniform(0.78, 1.05), between(random, 0.65, 2.0)
    for each in fields["thrusters"]:
        each["power"] *= (thrust * (bow_thrust if each["x"] > 0 else 1)) ** POWER_EXPONENT
        each["x"] *= lever
        each["ramp_time"] *= slowness
        each["slew_rate"] /= slowness
    boards = [each["switchboard"] for each in fields["thrusters"]]
    if all(boards) and happens(random, 0.5):
        generated = sum(each["power"] for each in fields["thrusters"]) * between(random, 0.7, 1.3)
        fields["switchboards"] = dict.fromkeys(boards, generated / len(set(boards)))
