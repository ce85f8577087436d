"""Whether a vessel is like those that a model was trained on, and if not, how she differs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from dpsim import Vessel
from dpsim.control.controller import natural_frequency
from dpsim.vessel import GRAVITY

# A fleet's range of each trait is widened by this factor either way. Only a vessel beyond that is
# far outside the fleet.
_BEYOND_FLEET = 1.5
_SAME = 0.05  # Particulars within this share of each other describe the same vessel.
_NEAR = 0.01  # So do places within this share of her length.
_PLACES = "x", "y", "z", "submerged_centre", "side_centre", "skeg_end", "centre_of_gravity"
# A model knows a vessel neither by her name nor by her sensors.
_IGNORED = {"name", "estimated", "sensors", "references", "gyros", "anemometers", "switchboards"}


class Trait(NamedTuple):
    """A figure by which a vessel is compared with a fleet."""

    title: str
    unit: str
    of: Callable[[Vessel], float]


def _thrust_over_weight(vessel: Vessel) -> float:
    return 100 * sum(each.nominal_thrust for each in vessel.thrusters) / (vessel.mass * GRAVITY)


TRAITS = {
    "length": Trait("length", " m", lambda vessel: vessel.hull.length),
    "displacement": Trait("displacement", " t", lambda vessel: vessel.hull.displacement),
    "slenderness": Trait(
        "length over beam", "", lambda vessel: vessel.hull.length / vessel.hull.beam
    ),
    "flatness": Trait(
        "beam over draught", "", lambda vessel: vessel.hull.beam / vessel.hull.draught
    ),
    "windage": Trait(
        "side area above water over that below",
        "",
        lambda vessel: vessel.windage.side_area / vessel.hull.side_area,
    ),
    "thrust": Trait("thrust over weight", "%", _thrust_over_weight),
    "bandwidth": Trait("controller bandwidth", " rad/s", natural_frequency),
    "ramp_time": Trait(
        "slowest thruster's ramp time",
        " s",
        lambda vessel: max(each.ramp_time for each in vessel.thrusters),
    ),
}


def trait_ranges(fleet: Iterable[Vessel]) -> dict[str, tuple[float, float]]:
    """Return the least and the greatest value of each trait in `fleet`."""
    vessels = list(fleet)
    values = {name: [trait.of(each) for each in vessels] for name, trait in TRAITS.items()}
    return {name: (min(each), max(each)) for name, each in values.items()}


def outside_fleet(vessel: Vessel, ranges: Mapping[str, tuple[float, float]]) -> str | None:
    """Return why `vessel` is far outside a fleet with these `trait_ranges`, if she is."""
    if vessel.unknown:  # Nothing is known against her, and the network is told so.
        return None
    for name, (low, high) in ranges.items():
        trait = TRAITS[name]
        value = trait.of(vessel)
        if not low / _BEYOND_FLEET <= value <= high * _BEYOND_FLEET:
            return (
                f"This vessel's {trait.title} is {_figure(value)}{trait.unit}, far outside the "
                f"{_figure(low)} to {_figure(high)}{trait.unit} that the model was trained on."
            )
    return None


def unlike(vessel: Vessel, known: Sequence[Vessel]) -> str | None:
    """Return how `vessel` differs from the most similar of `known`, or None if she is one."""
    comparable = [each for each in known if each.unknown == vessel.unknown]
    if not comparable:
        which = "this log's vessel" if vessel.unknown else "its vessel"
        return f"The model may be for another vessel: {which} has no vessel file."
    if vessel.unknown:
        return None
    fewest = min((_differences(vessel, each) for each in comparable), key=len)
    return f"The model was trained for another vessel: {fewest[0]}." if fewest else None


def _differences(vessel: Vessel, known: Vessel) -> list[str]:
    ours, theirs = _particulars(vessel), _particulars(known)
    differences = []
    for field in ours | theirs:
        value, expected = ours.get(field), theirs.get(field)
        if isinstance(value, float) and isinstance(expected, float):
            is_place = field.rpartition(".")[2] in _PLACES
            margin = _NEAR * known.hull.length if is_place else _SAME * abs(expected)
            differs = abs(value - expected) > margin
        else:
            differs = value != expected
        if differs:
            differences.append(
                f"{field} is {_figure(value)} here, and was {_figure(expected)} in training"
            )
    return differences


def _particulars(vessel: Vessel) -> dict[str, float | str | None]:
    """Return all that bears on how she holds station, by the fields' names in her file."""
    fields: dict[str, Any] = {}
    for section, content in vessel.model_dump(exclude=_IGNORED | {"thrusters"}).items():
        if isinstance(content, dict):
            fields |= {f"{section}.{name}": value for name, value in content.items()}
        elif section != "bandwidth":  # It may be left out, so the one in effect is compared below.
            fields[section] = content
    fields["the number of thrusters"] = len(vessel.thrusters)
    fields["the switchboards' power"] = sum(vessel.switchboards.values()) or None
    for number, each in enumerate(vessel.thrusters, start=1):
        own = each.model_dump(exclude={"name", "switchboard", "ducted"})
        own["thrust"] = each.nominal_thrust / 1e3
        fields |= {f"thrusters[{number}].{name}": value for name, value in own.items()}
    fields["bandwidth"] = natural_frequency(vessel)
    return {name: float(v) if isinstance(v, int) else v for name, v in fields.items()}


def _figure(value: float | str | None) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return "not given" if value is None else value
