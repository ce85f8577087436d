"""Turn a source's columns into the weather variables, in our units and conventions."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ..angles import bearing
from ..clock import DAY
from ..errors import InputError
from ..spans import contains
from ..variables import VARIABLES, Floats, convention_of, is_direction
from . import gaps
from .cleaning import Removed, clean
from .names import EITHER_WAY, PEAK_RATIO, convention_in, variable_of
from .options import Options
from .source import Field, Source
from .units import UNITS, dimension, unit_named, wind_at_ten_metres

# These words in the remarks suggest that a column without a unit is not in our unit.
_HINTS = {
    "wind_speed": r"knots?|kts?|kn|km/h|mph|beaufort|0\.1 ?m/s",
    "current_speed": r"knots?|kts?|kn|[cm]m/s",
    "wave_height": r"feet|ft|cm(?!/)",
    "depth": r"feet|ft|fathoms",
}
_BUOY_MAST = 4.0  # m; NDBC's masts are 4 or 5 m high, and the lower errs towards more wind
# No real weather has a higher median than this for a week on end, in our units.
_HIGHEST_MEDIAN = {"wind_speed": 18, "wave_height": 7.5, "current_speed": 3, "depth": np.inf}
_ERA = 7 * DAY  # after this long without values, another column of a wave variable may step in


@dataclass
class Series:
    """One variable of one source, with a value for each of the source's times."""

    values: Floats
    labels: list[str]  # of the columns that it is read from
    column: str  # how it is read, in words
    removed: Removed = field(default_factory=dict)
    derived: bool = False
    level: Any = None  # m; the anemometer's height, or an array of them until that is settled
    convention: Literal["stated", "usual", "unknown"] = "stated"
    unit_stated: bool = True
    kind_stated: bool = True  # of a period
    constant: float | None = None  # the file's value, if it has the same one in every row

    @property
    def label(self) -> str:
        return self.labels[0]

    def to_peak(self, kind: str) -> str:
        """Convert periods of `kind` to Tp, and return a note that says so."""
        name = "a mean period" if kind == "mean" else kind.capitalize()
        self.values = np.minimum(self.values * PEAK_RATIO[kind], VARIABLES["wave_period"].highest)
        self.derived = True
        self.column += f", as {name}"
        return f"wave_period is derived: Tp is {PEAK_RATIO[kind]} times {self.label!r}, {name}."


@dataclass
class Interpreter:
    """Reads the variables of `source`. If `insist` is true, the options overrule the file."""

    source: Source
    options: Options
    insist: bool

    def variables(self) -> dict[str, Series]:
        """Return each variable that the source has values of."""
        found = {name: series for name in VARIABLES if (series := self._best(name))}
        for flow in ("wind", "current"):
            speed, direction = f"{flow}_speed", f"{flow}_direction"
            chosen = {f"{flow}_u", f"{flow}_v"} <= self.options.columns.keys()
            left_out = self.options.columns.get(speed) == ""
            if not left_out and (chosen or not {speed, direction} <= found.keys()):
                found |= self._from_components(flow, direction in found)
        found = {name: s for name, s in found.items() if self.options.columns.get(name) != ""}
        if "wind_speed" in found:
            self._settle_height(found["wind_speed"])
        return found

    def _best(self, quantity: str) -> Series | None:
        """Read the most suitable column of `quantity` that has values."""
        wanted = (self.options.anemometer_height or 10) if quantity.startswith("wind") else 0

        def unfitness(field: Field) -> tuple[bool, float, int]:
            level, unit = field.meaning.level, field.meaning.unit
            strange = bool(unit and not unit_named(quantity, unit))
            return (strange, 0.01 if level is None else abs(level - wanted), field.meaning.rank)

        fields = sorted(
            (f for f in self.source.fields if f.meaning.quantity == quantity), key=unfitness
        )
        while fields and self.options.columns.get(quantity) != "":
            if best := self._series(first := fields.pop(0)):
                for other in fields:
                    if unfitness(other) == unfitness(first):
                        self._note_rival(first, other)
                    elif quantity.startswith("wave") and not unfitness(other)[0]:
                        self._fill_eras(best, other)
                return best
        return None

    def _note_rival(self, first: Field, other: Field) -> None:
        """Note that `other` is as suitable as `first`, or ask if the two have the same name."""
        quantity = first.meaning.quantity
        name, other_name = (re.sub(r"#\d+$", "", field.label) for field in (first, other))
        if name != other_name:
            self.source.notes.append(f"{quantity} is read from {name!r}, not {other_name!r}.")
        elif not np.array_equal(first.load().values, other.load().values, equal_nan=True):
            raise InputError(
                f"{self.source.name}: two different columns are named {name!r}. Choose one with "
                f"--column '{quantity}={first.label}' or --column '{quantity}={other.label}'."
            )

    def _fill_eras(self, best: Series, other: Field) -> None:
        """Fill gaps of over a week in `best` from the column `other`.

        Over the years a station may change what it reports, for example from H1/3 to Hm0.
        """
        ticks, noted = self.source.ticks, len(self.source.notes)
        eras = gaps.covered(np.sort(ticks[~np.isnan(best.values)]), _ERA) + np.array([-DAY, DAY])
        absent = ~contains(eras, ticks)
        spare = self._series(other) if absent.any() else None
        if spare is None or not (absent := absent & ~np.isnan(spare.values)).any():
            del self.source.notes[noted:]  # they are about a column that is not used
            return
        best.derived |= spare.derived and bool(absent.sum() > np.sum(~np.isnan(best.values)))
        best.values[absent] = spare.values[absent]
        best.labels, best.constant = best.labels + spare.labels, None
        best.column += f"; where that is absent for days, {spare.column}"

    def _series(self, field: Field) -> Series | None:
        """Read `field` in our unit and convention. Return None if it has no values."""
        source, quantity = self.source, field.meaning.quantity
        if field.meaning.convention == "grid":
            flow = quantity.partition("_")[0]
            raise InputError(
                f"{source.name}: {field.label!r} is along one of the grid's axes, which do not "
                f"point east and north. Get the {flow} as eastward and northward components, or "
                f"add --column {flow}_speed= to read the file without it."
            )
        raw = field.load()
        # A "tp" that never reaches a second is ERA5's total precipitation.
        if np.isnan(raw.values).all() or (field.label == "tp" and not (raw.values >= 1).any()):
            return None
        variable = variable_of(quantity)
        usual = UNITS[dimension(quantity)][0][0]
        stated = field.meaning.unit or (usual if source.provider.standard else None)
        told = self.options.units.get(variable)
        # An unknown unit keeps its spelling, for the message that refuses it.
        stated, told = (text and (unit_named(variable, text) or text) for text in (stated, told))
        unit = self._settle(field.label, f"--unit {variable}", stated, told)
        values, removed = clean(source, field, raw, unit or usual, self.options.missing)
        if np.isnan(values).all() and not removed:
            return None
        if not unit:
            self._doubt_unit(field, variable, values, usual)
        series = Series(values, [field.label], f"{field.label!r} in {unit or usual}", removed)
        series.unit_stated = bool(unit)
        series.level = field.meaning.level if raw.heights is None else raw.heights
        if len(kept := raw.values[~np.isnan(values)]) > 1 and not np.ptp(kept):
            series.constant = kept[0]
        if quantity == "wave_period":
            told = self.options.period_kind
            kind = self._settle(field.label, "--period-kind", field.meaning.kind, told)
            series.kind_stated = kind is not None
            if kind not in (None, "tp"):
                source.notes.append(series.to_peak(kind))
        elif is_direction(quantity):
            self._orient(field, series)
        return series

    def _settle[T](self, label: str, option: str, stated: T | None, told: T | None) -> T | None:
        """Choose between what the file has `stated` and what the user has `told` with `option`."""
        settled = (told or stated) if self.insist else (stated or told)
        if settled == told:
            self.options.applied.add(option)
        if stated and told and stated != told:
            self.source.notes.append(
                f"For {label!r} the file says {stated} and {option} says {told}; {settled} is used."
            )
        return settled or None

    def _settle_height(self, wind: Series) -> None:
        """Give `wind` one anemometer height. Values from several heights are brought to 10 m."""
        provider, told, heights = self.source.provider, self.options.anemometer_height, wind.level
        if heights is None and not told and provider.deployments:
            starts, masts = np.array(provider.deployments).T
            heights = masts[np.searchsorted(starts[1:], self.source.ticks, side="right")]
        heights = np.full(len(wind.values), np.nan if heights is None else heights, float)
        known = (heights >= 1) & (heights <= 1000) & ~np.isnan(wind.values)
        distinct = np.unique(heights[known]).tolist()
        if len(distinct) > 1 and not (told and self.insist):
            wind.values = wind_at_ten_metres(wind.values, np.where(known, heights, 10))
            wind.level = 10
            self.source.notes.append(
                f"The anemometer's height varies from {distinct[0]:g} to {distinct[-1]:g} m, so "
                "each value is brought to 10 m by the ISO 19901-1 profile."
            )
            return
        wind.level = self._settle(wind.label, "--anemometer-height", max(distinct, default=0), told)
        if not wind.level and (provider.buoy or "buoy" in str(self.source.station).lower()):
            wind.level = _BUOY_MAST
            self.source.notes.append(
                f"The buoy's anemometer height is not given, and is taken as {_BUOY_MAST:g} m, "
                "which is usual for a buoy (see --anemometer-height)."
            )

    def _doubt_unit(self, field: Field, variable: str, values: Floats, usual: str) -> None:
        """Refuse a column without a unit, if there is reason to think that it is not in ours."""
        known, lasting = values[~np.isnan(values)], np.ptp(self.source.ticks) > _ERA
        doubt = None
        if variable in _HINTS:
            if hint := re.search(rf"\b({_HINTS[variable]})\b", self.source.remarks, re.IGNORECASE):
                doubt = f"the remarks speak of {hint[0]}"
            if np.sum(known > _HIGHEST_MEDIAN[variable]) > len(known) / 2 and lasting:
                doubt = f"its median, {np.median(known):.3g}, is too high for {usual}"
            self.source.notes.append(f"{field.label!r} states no unit and is taken as {usual}.")
        elif is_direction(variable) and len(known) > 2 and np.abs(known).max() <= 6.2832:
            doubt = "its values all fit radians" if (known % 1).any() else None
        elif is_direction(variable) and lasting and 30 < known.max(initial=0) <= 36:
            doubt = None if (known % 1).any() else "its values all fit tens of degrees"
        if doubt:
            raise InputError(
                f"{self.source.name}: column {field.label!r} states no unit, and {doubt}. "
                f"Add --unit {variable}=UNIT."
            )

    def _orient(self, field: Field, series: Series) -> None:
        """Turn the directions of `series` to our convention."""
        quantity = field.meaning.quantity
        ours = convention_of(quantity)
        told = self.options.conventions.get(quantity)
        stated = field.meaning.convention or (ours if self.source.provider.standard else None)
        convention = self._settle(field.label, f"--convention {quantity}", stated, told)
        series.values = bearing(series.values + (0 if convention in (None, ours) else 180))
        words = {"from": "coming from", "to": "going to"}[convention or ours]
        series.column += f", {words}"
        if convention is None:
            self._doubt_convention(field, ours)
            series.convention = "unknown" if field.label.lower() in EITHER_WAY else "usual"
            self.source.notes.append(f"{field.label!r} is taken as {words} (see --convention).")

    def _doubt_convention(self, field: Field, ours: str) -> None:
        """Refuse a direction without a convention, if a remark names the opposite of `ours`."""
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
        """Compute the speed and direction of the wind or current from its two components."""
        east, north = self._best(f"{flow}_u"), self._best(f"{flow}_v")
        if east and not north and has_direction and not (east.values < 0).any():
            # With a direction beside it and no V10, U10 is the usual symbol for the wind speed.
            return {"wind_speed": east} if east.label.lower().startswith("u10") else {}
        if not east or not north:
            return {}
        if np.ndim(east.level) == 0 and east.level != north.level:
            raise InputError(
                f"{self.source.name}: {east.column} and {north.column} are at different heights. "
                f"Choose a pair with --column {flow}_u=NAME --column {flow}_v=NAME."
            )
        speed = np.hypot(east.values, north.values)
        speed[speed > VARIABLES[f"{flow}_speed"].highest] = np.nan
        towards = np.degrees(np.arctan2(east.values, north.values))
        direction = bearing(np.where(np.isnan(speed), np.nan, towards + 180 * (flow == "wind")))
        read_from = east.labels + north.labels, f"{east.column} and {north.column}"
        speeds = Series(speed, *read_from, north.removed | east.removed, level=east.level)
        return {f"{flow}_speed": speeds, f"{flow}_direction": Series(direction, *read_from)}
