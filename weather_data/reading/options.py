"""What a user can choose, or state where a file leaves it unsaid."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from ..errors import InputError
from ..table.times import ORDERS, parse_zone
from ..variables import VARIABLES, is_direction
from .names import COMPONENTS, PEAK_RATIO
from .units import UNITS, converter, dimension

_DIRECTIONS = [name for name in VARIABLES if is_direction(name)]


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keyword arguments of `read`; docs/weather.md describes each.

    With one file, a statement overrules the file. With several, it serves those that are silent.
    """

    station: str | None = None
    position: tuple[float, float] | None = None  # degrees north and east
    columns: Mapping[str, str] = field(default_factory=dict)  # variable: column, or "" for none
    units: Mapping[str, str] = field(default_factory=dict)
    conventions: Mapping[str, str] = field(default_factory=dict)  # direction: "from" or "to"
    period_kind: str | None = None
    time_zone: str | None = None
    date_order: str | None = None
    anemometer_height: float | None = None  # m
    depth: float | None = None  # m
    missing: Sequence[float] = ()
    bad_flags: Sequence[str] = ()
    drop_suspect: bool = False
    max_gap: float | None = None  # hours

    def __post_init__(self) -> None:
        for name in self.columns:
            _one_of("--column", name, ["time", "station", *VARIABLES, *COMPONENTS])
        for name, unit in self.units.items():
            _one_of("--unit", name, VARIABLES)
            if converter(name, unit) is None:
                _one_of(f"--unit {name}", unit, [known[0] for known in UNITS[dimension(name)]])
        for name, convention in self.conventions.items():
            _one_of("--convention", name, _DIRECTIONS)
            _one_of(f"--convention {name}", convention, ["from", "to"])
        if self.period_kind is not None:
            _one_of("--period-kind", self.period_kind, PEAK_RATIO)
        if self.date_order is not None:
            _one_of("--date-order", self.date_order, ORDERS)
        if self.time_zone is not None and parse_zone(self.time_zone) is None:
            raise InputError(
                f"--time-zone: '{self.time_zone}' is no time zone. Write it like UTC, +01:00 or "
                "Europe/Oslo."
            )
        _within("--anemometer-height", self.anemometer_height, 1, 300, "m")
        _within("--depth", self.depth, VARIABLES["depth"].lowest, VARIABLES["depth"].highest, "m")
        _within("--max-gap", self.max_gap, 0.1, 72, "hours")
        if self.position is not None:
            _within("--position: the latitude", self.position[0], -90, 90, "degrees")
            _within("--position: the longitude", self.position[1], -180, 360, "degrees")


def _one_of(option: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{option}: '{value}' is not one of {', '.join(choices)}.")


def _within(option: str, value: float | None, lowest: float, highest: float, unit: str) -> None:
    if value is not None and not (math.isfinite(value) and lowest <= value <= highest):
        raise InputError(f"{option} must be from {lowest:g} to {highest:g} {unit}, not {value:g}.")
