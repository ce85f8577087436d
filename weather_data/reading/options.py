"""What a user can choose, or can state where a file leaves it unsaid."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

import pandas as pd

from ..errors import InputError
from ..table.times import ORDERS, parse_zone
from ..variables import VARIABLES, is_direction
from .names import COMPONENTS, PEAK_RATIO
from .units import UNITS, converter, dimension

_DIRECTIONS = [name for name in VARIABLES if is_direction(name)]


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keyword arguments of `read`. docs/weather.md has an example of each.

    A stated unit, convention, kind of period or height overrules a single file. Among several
    files, it applies to those that state none. An option that applies to no file is an error.

    Attributes:
        station: The station to read, in a file that holds several.
        position: The grid point to read, in degrees north and east.
        columns: The column of each variable, or "" to leave the variable out. "WSPD#2" is the
            second column named WSPD. The column of "time" may be several, like "Y,M,D,H".
        units: The unit of each variable. It may carry a factor, like "0.1 m/s".
        conventions: For each direction, whether it is "from" or "to".
        period_kind: The kind of the wave period, which is "tp", "tz", "tm01" or "te".
        time_zone: The zone of times that give none, like "Europe/Oslo" or "+01:00".
        date_order: The order of day, month and year, which is "dmy", "mdy" or "ymd".
        time_format: The spelling of the times, as a strftime pattern.
        anemometer_height: The height at which the wind was measured, in m.
        depth: The water depth, in m.
        missing: Further numbers that stand for no value.
        bad_flags: The quality flags that mean bad, like "1", or "wave_period=2" for one variable.
        drop_suspect: Whether to remove spikes, dropouts and stuck values.
        max_gap: The longest gap that is bridged, in hours.
    """

    station: str | None = None
    position: tuple[float, float] | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    conventions: Mapping[str, str] = field(default_factory=dict)
    period_kind: str | None = None
    time_zone: str | None = None
    date_order: str | None = None
    time_format: str | None = None
    anemometer_height: float | None = None
    depth: float | None = None
    missing: Sequence[float] = ()
    bad_flags: Sequence[str] = ()
    drop_suspect: bool = False
    max_gap: float | None = None
    # The readers enter each option that takes effect, as the command line spells it.
    applied: set[str] = field(default_factory=set, init=False, repr=False, compare=False)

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
        if self.time_format is not None:
            _check_pattern(self.time_format)
        for flag in map(str, self.bad_flags):
            if "=" in flag:
                _one_of("--bad-flag", flag.partition("=")[0], VARIABLES)
        _within("--anemometer-height", self.anemometer_height, 1, 300, "m")
        _within("--depth", self.depth, VARIABLES["depth"].lowest, VARIABLES["depth"].highest, "m")
        _within("--max-gap", self.max_gap, 0.1, 72, "hours")
        if self.position is not None:
            _within("--position: the latitude", self.position[0], -90, 90, "degrees")
            _within("--position: the longitude", self.position[1], -180, 360, "degrees")

    def refuse_unused(self, files: str) -> None:
        """Raise an error for any option that took no effect on the `files` that were read."""
        stated = "no file has it, or each states its own"
        given = [
            (self.station, "--station", "no station is named there (see --column station=NAME)"),
            (self.position, "--position", "no position near it is given there"),
            (self.period_kind, "--period-kind", f"it needs a wave period, and {stated}"),
            (self.anemometer_height, "--anemometer-height", f"it needs a wind speed, and {stated}"),
            (self.time_zone, "--time-zone", "the times state their own zone"),
            (self.date_order, "--date-order", "the dates are not spelt like 01/02/2009"),
            (self.time_format, "--time-format", "the times are not text"),
        ]
        for option, names in ("--unit", self.units), ("--convention", self.conventions):
            given += [
                (n, f"{option} {n}", f"it needs a column of {n}, and {stated}") for n in names
            ]
        given += [(str(f), f"--bad-flag {f}", "no such values have flags") for f in self.bad_flags]
        for value, option, reason in given:
            if value is not None and option not in self.applied:
                raise InputError(f"{option} has no effect on {files}: {reason}. Leave it out.")


def _check_pattern(pattern: str) -> None:
    """Refuse a strftime pattern that is malformed, or that does not give the whole date."""
    day = datetime(2009, 12, 17, tzinfo=UTC)
    with suppress(ValueError, re.error):
        read_back = pd.to_datetime(day.strftime(pattern), format=pattern, utc=True)
        if "%" in pattern and read_back == day:
            return
    raise InputError(
        f"--time-format: '{pattern}' is not a strftime pattern with a year, month and day. Write "
        "it like %Y%m%d.%H%M%S."
    )


def _one_of(option: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{option}: '{value}' is not one of {', '.join(choices)}.")


def _within(option: str, value: float | None, lowest: float, highest: float, unit: str) -> None:
    if value is not None and not (math.isfinite(value) and lowest <= value <= highest):
        raise InputError(f"{option} must be from {lowest:g} to {highest:g} {unit}, not {value:g}.")
