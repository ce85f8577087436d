"""Write a vessel as TOML, with each field's meaning and each estimate marked."""

from collections.abc import Iterator, Mapping

import tomlkit

from ..settings import Settings
from .description import Thruster, Vessel

_HEAD = """\
# A vessel for dpwatch. Positions are metres from midships: x forward, y to starboard, and z up
# from the keel. Replace each ESTIMATE with the vessel's own figure when you have it, and take it
# off the list `estimated`, which reports repeat. She has the usual two GNSS receivers, acoustic
# reference, three gyros and two anemometers, unless you list [[references]], [[gyros]] or
# [[anemometers]].
"""
_UNLIMITED = "# Power is unlimited until you give the kW generated on each switchboard:"
_ONLY_AZIMUTHS = ("ducted", "slew_rate")


def vessel_toml(vessel: Vessel, rules: Mapping[str, str]) -> str:
    """Return the text of a vessel file. `rules` says how each estimated field was estimated."""
    estimated = tomlkit.item(list(vessel.estimated)).multiline(True)
    lines = [_HEAD, _line("name", vessel.name), f"estimated = {estimated.as_string()}"]
    if vessel.bandwidth is not None:
        meaning = Vessel.model_fields["bandwidth"].description
        lines.append(_line("bandwidth", vessel.bandwidth, meaning))
    if vessel.switchboards:
        lines += ["", "[switchboards]  # kW generated", tomlkit.dumps(vessel.switchboards).strip()]
    elif boards := sorted({each.switchboard for each in vessel.thrusters if each.switchboard}):
        lines += ["", _UNLIMITED, "# [switchboards]", *(_line(b, 0, off=True) for b in boards)]
    for section in ("hull", "windage", "dynamics", "sensors"):
        note = "  # standard deviations of their noise" if section == "sensors" else ""
        lines += ["", f"[{section}]{note}", *_lines(getattr(vessel, section), rules, section)]
    for section in ("references", "gyros", "anemometers"):
        for sensor in getattr(vessel, section) if section in vessel.model_fields_set else ():
            lines += ["", f"[[{section}]]", *_lines(sensor, rules, section)]
    for number, thruster in enumerate(vessel.thrusters, start=1):
        places = f"thrusters[{number}]", "thrusters"
        lines += ["", "[[thrusters]]", *_lines(thruster, rules, *places)]
    return "\n".join(lines) + "\n"


def _lines(part: Settings, rules: Mapping[str, str], *places: str) -> Iterator[str]:
    """Yield the lines of one table. `places` are the prefixes of its fields in `rules`."""
    for name, field in type(part).model_fields.items():
        value = getattr(part, name)
        if isinstance(part, Thruster):
            if part.kind == "tunnel" and name in _ONLY_AZIMUTHS:
                continue
            if name == "thrust" and value is None:
                yield _line(name, round(part.nominal_thrust / 1e3, 1), field.description, off=True)
        if value is not None:
            rule = next(filter(None, (rules.get(f"{place}.{name}") for place in places)), None)
            yield _line(name, value, field.description, rule)


def _line(
    name: str, value: object, meaning: str | None = None, rule: str | None = None, off: bool = False
) -> str:
    """Format one setting with its comment. With `off`, the setting itself is commented out."""
    setting = "# " * off + tomlkit.dumps({name: value}).strip()
    estimate = f". ESTIMATE: {rule}" if rule else ""
    return f"{setting:<26} # {meaning}{estimate}" if meaning else setting
