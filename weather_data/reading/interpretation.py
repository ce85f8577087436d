"""From a source's columns to the weather variables, in our units and conventions."""

import re
from dataclasses import dataclass, field
from typing import Literal, TypeVar

import numpy as np

from ..angles import bearing
from ..clock import DAY
from ..errors import InputError
from ..spans import contains
from ..variables import VARIABLES, Floats, is_direction
from . import gaps
from .cleaning import Removed, clean
from .names import EITHER_WAY, PEAK_RATIO, convention_in, variable_of
from .options import Options
from .source import Field, Raw, Source
from .units import UNITS, dimension, unit_named

T = TypeVar("T")

# Words around a table which suggest that a column without a unit is not in ours.
_HINTS = {
    "wind_speed": r"knots?|kts?|kn|km/h|mph|beaufort",
    "current_speed": r"knots?|kts?|kn|[cm]m/s",
    "wave_height": r"feet|ft|cm(?!/)",
    "depth": r"feet|ft|fathoms",
}
_SAMPLE = 2000  # values by which a unit is judged
_ERA = 7 * DAY  # without values, after which another column of a wave variable may step in


@dataclass
class Series:
    """One variable of one source, a value for each of the source's times."""

    values: Floats
    column: str  # how it was read, in words
    derived: bool = False
    level: float | None = None
    convention: Literal["stated", "usual", "unknown"] = "stated"
    removed: Removed = field(default_factory=dict)
    label: str = ""  # of the column
    unit_stated: bool = True
    kind_stated: bool = True  # of a period

    def to_peak(self, kind: str) -> str:
        """Turn periods of `kind` into Tp, and say so."""
        name = "a mean period" if kind == "mean" else kind.capitalize()
        self.values = np.minimum(self.values * PEAK_RATIO[kind], VARIABLES["wave_period"].highest)
        self.derived = True
        self.column += f", as {name}"
        return f"wave_period is derived: Tp is {PEAK_RATIO[kind]} times {self.label!r}, {name}."


@dataclass
class Interpreter:
    """Reads the variables of `source`. With `insist`, the options overrule what the file says."""

    source: Source
    options: Options
    insist: bool

    def variables(self) -> dict[str, Series]:
        found = {name: series for name in VARIABLES if (series := self._best(name))}
        for flow in ("wind", "current"):
            speed, direction = f"{flow}_speed", f"{flow}_direction"
            chosen = {f"{flow}_u", f"{flow}_v"} <= self.options.columns.keys()
            if chosen or not {speed, direction} <= found.keys():
                found |= self._from_components(flow, direction in found)
        return {name: s for name, s in found.items() if self.options.columns.get(name) != ""}

    def _best(self, quantity: str) -> Series | None:
        """The most fitting column of `quantity` that has values."""
        wanted = (self.options.anemometer_height or 10) if quantity.startswith("wind") else 0

        def unfitness(field: Field) -> tuple[bool, float, int]:
            level, unit = field.meaning.level, field.meaning.unit
            strange = bool(unit and not unit_named(quantity, unit))
            return (strange, 0.01 if level is None else abs(level - wanted), field.meaning.rank)

        fields = [field for field in self.source.fields if field.meaning.quantity == quantity]
        if self.options.columns.get(quantity) == "":
            return None
        fields.sort(key=unfitness)
        while fields:
            first = fields.pop(0)
            if (best := self._series(first)) is None:
                continue
            for other in fields:
                if unfitness(other) == unfitness(first):
                    self._note_rival(first, other)
                elif quantity.startswith("wave") and not unfitness(other)[0]:
                    self._fill_eras(best, other)
            return best
        return None

    def _note_rival(self, first: Field, other: Field) -> None:
        quantity = first.meaning.quantity
        if other.label != first.label:
            self.source.notes.append(
                f"{quantity} is read from {first.label!r}, not {other.label!r}."
            )
        elif not np.array_equal(first.load().values, other.load().values, equal_nan=True):
            raise InputError(
                f"{self.source.name}: two different columns are named {first.label!r}. Rename the "
                f"one that is not {quantity}."
            )

    def _fill_eras(self, best: Series, other: Field) -> None:
        """Over the years a station changes what it reports, from H1/3 to Hm0 for one."""
        absent = np.isnan(best.values)
        if not absent.any():
            return
        ticks = self.source.ticks
        eras = gaps.covered(np.sort(ticks[~absent], kind="stable"), _ERA) + np.array([-DAY, DAY])
        absent &= ~contains(eras, ticks)
        if not absent.any() or np.isnan(other.load().values[absent]).all():
            return
        noted = len(self.source.notes)
        spare = self._series(other)
        if spare is None or not (absent := absent & ~np.isnan(spare.values)).any():
            del self.source.notes[noted:]  # they are about a column that is not used
            return
        best.derived |= spare.derived and bool(absent.sum() > np.sum(~np.isnan(best.values)))
        best.values[absent] = spare.values[absent]
        best.column += f"; where that is absent for days, {spare.column}"

    def _series(self, field: Field) -> Series | None:
        """`field` in our unit and convention, or None if it has no values."""
        source, quantity = self.source, field.meaning.quantity
        raw = field.load()
        # A "tp" that never reaches a second is ERA5's total precipitation.
        if np.isnan(raw.values).all() or (field.label == "tp" and not (raw.values >= 1).any()):
            return None
        variable = variable_of(quantity)
        usual = UNITS[dimension(quantity)][0][0]
        stated = field.meaning.unit or (usual if source.standard else None)
        told = self.options.units.get(variable)
        # An unknown unit keeps its spelling, for the message that refuses it.
        stated, told = (text and (unit_named(variable, text) or text) for text in (stated, told))
        unit = self._settle(field, "unit", stated, told)
        values, removed = clean(source, field, raw, unit or usual, self.options.missing)
        if np.isnan(values).all() and not removed:
            return None
        if not unit:
            self._doubt_unit(field, variable, values, usual)
        series = Series(values, f"{field.label!r} in {unit or usual}", removed=removed)
        series.label, series.unit_stated = field.label, bool(unit)
        if quantity == "wave_period":
            self._to_peak(field, series)
        elif is_direction(quantity):
            self._orient(field, series)
        elif quantity.startswith("wind"):
            told_height = self.options.anemometer_height
            series.level = self._settle(field, "height", _level(field, raw), told_height)
        return series

    def _settle(self, field: Field, what: str, stated: T | None, told: T | None) -> T | None:
        """What holds, between what the file has `stated` and what the user has `told`."""
        if not stated or not told or stated == told:
            return stated or told or None
        settled = told if self.insist else stated
        self.source.notes.append(
            f"The {what} of {field.label!r} is {stated} by the file and {told} by the option; "
            f"{settled} is used."
        )
        return settled

    def _doubt_unit(self, field: Field, variable: str, values: Floats, usual: str) -> None:
        """Refuse a column without a unit where there is reason to think it is not in ours."""
        known = values[:: 1 + len(values) // _SAMPLE]
        known = known[~np.isnan(known)]
        doubt = None
        if variable in _HINTS:
            if hint := re.search(rf"\b({_HINTS[variable]})\b", self.source.remarks, re.IGNORECASE):
                doubt = f"the remarks speak of {hint[0]}"
            # No sea has a median this high for a week on end.
            highest = {"wind_speed": 18, "wave_height": 7.5, "current_speed": 3}.get(
                variable, np.inf
            )
            if np.sum(known > highest) > len(known) / 2 and np.ptp(self.source.ticks) > _ERA:
                doubt = f"its median, {np.median(known):.3g}, is too high for {usual}"
            self.source.notes.append(f"{field.label!r} states no unit and is taken as {usual}.")
        elif is_direction(variable) and len(known) > 2 and np.abs(known).max() <= 6.2832:
            doubt = "its values all fit radians" if (known % 1).any() else None
        elif is_direction(variable) and _in_tens(known) and np.ptp(self.source.ticks) > _ERA:
            doubt = "its values all fit tens of degrees (decadegrees)"
        if doubt:
            raise InputError(
                f"{self.source.name}: column {field.label!r} states no unit, and {doubt}. "
                f"Add --unit {variable}=UNIT."
            )

    def _to_peak(self, field: Field, series: Series) -> None:
        kind = self._settle(field, "kind", field.meaning.kind, self.options.period_kind)
        series.kind_stated = kind is not None
        if kind not in (None, "tp"):
            self.source.notes.append(series.to_peak(kind))

    def _orient(self, field: Field, series: Series) -> None:
        quantity = field.meaning.quantity
        ours = "to" if quantity == "current_direction" else "from"
        told = self.options.conventions.get(quantity)
        stated = field.meaning.convention or (ours if self.source.standard else None)
        convention = self._settle(field, "convention", stated, told)
        series.values = bearing(
            series.values if convention in (None, ours) else series.values + 180
        )
        words = {"from": "coming from", "to": "going to"}[convention or ours]
        series.column += f", {words}"
        if convention is None:
            self._doubt_convention(field, ours)
            series.convention = "unknown" if field.label.lower() in EITHER_WAY else "usual"
            self.source.notes.append(f"{field.label!r} is taken as {words} (see --convention).")

    def _doubt_convention(self, field: Field, ours: str) -> None:
        """Refuse a direction without a convention where a remark gives the other one."""
        quantity = field.meaning.quantity
        for line in self.source.remarks.lower().splitlines():
            about = re.findall("wind|wave|current", line)
            meant = "direction" in line and (not about or quantity.partition("_")[0] in about)
            if meant and convention_in(line) not in (None, ours):
                raise InputError(
                    f"{self.source.name}: a remark says {line.strip()[:80]!r}, and column "
                    f"{field.label!r} does not say whether that applies. Add --convention "
                    f"{quantity}=from or {quantity}=to."
                )

    def _from_components(self, flow: str, has_direction: bool) -> dict[str, Series]:
        """Speed and direction of `flow` from its eastward and northward parts."""
        east, north = self._best(f"{flow}_u"), self._best(f"{flow}_v")
        if east and not north and has_direction and not (east.values < 0).any():
            # Beside a direction and without a V10, U10 is the engineer's symbol for the speed.
            return {"wind_speed": east} if east.column.lower().startswith("'u10") else {}
        if not east or not north:
            return {}
        if east.level != north.level:
            raise InputError(
                f"{self.source.name}: {east.column} and {north.column} are at different heights. "
                f"Choose a pair with --column {flow}_u=NAME --column {flow}_v=NAME."
            )
        speed = np.hypot(east.values, north.values)
        speed[speed > VARIABLES[f"{flow}_speed"].highest] = np.nan
        towards = np.degrees(np.arctan2(east.values, north.values))
        direction = bearing(np.where(np.isnan(speed), np.nan, towards + 180 * (flow == "wind")))
        column = f"{east.column} and {north.column}"
        removed = north.removed | east.removed
        return {
            f"{flow}_speed": Series(speed, column, level=east.level, removed=removed),
            f"{flow}_direction": Series(direction, column),
        }


def _in_tens(bearings: Floats) -> bool:
    """Whether `bearings` run up to 36 in whole numbers, as in a ship's weather log."""
    return len(bearings) > 0 and 30 < bearings.max() <= 36 and not (bearings % 1).any()


def _level(field: Field, raw: Raw) -> float | None:
    level = raw.level or field.meaning.level
    return level if level and 1 <= level <= 1000 else None
