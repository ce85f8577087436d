"""Read a ship's table, which has times, positions and any further channels."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from weather_data import InputError
from weather_data.angles import bearing
from weather_data.clock import STEP
from weather_data.reading.cleaning import clean
from weather_data.reading.formats.tabular import columns as weather_columns
from weather_data.reading.formats.tabular import rows, times
from weather_data.reading.names import PEAK_RATIO, Meaning
from weather_data.reading.options import Options
from weather_data.reading.source import Field, Provider, Raw, Source
from weather_data.reading.units import converter, wind_at_ten_metres
from weather_data.table import Table, parse_tables, plain
from weather_data.table.columns import bare_name
from weather_data.variables import VARIABLES, Floats, convention_of, is_direction

from ..log.channels import BRIDGE_CHANNELS, SHIP_CHANNELS, Channel
from ..log.folder import PARTS
from ..nmea.decoder import Readings, Signal
from ..nmea.geodesy import facing, place_of
from ..nmea.sentences import Quantity

_OF_SHIP, _DEGREES = "(gps|gnss|ships?|vessel|pos(ition)?)?", "(dec(imal)?)?(deg|degrees?|dd)?"
_RELATIVE = "(rel(ative)?|app(arent)?)wind"
_SPEED_UNIT = "(?P<unit>ms|mps|kn|kts?|knots?|kmh)?"
# The names of each variable's column, without digits and punctuation. The first that fits is read.
_NAMES = {
    "latitude": [f"{_OF_SHIP}lat(itude)?{_DEGREES}(n|north)?"],
    "longitude": [f"{_OF_SHIP}(lon|long|lng|longitude){_DEGREES}(e|east)?"],
    "north": ["gpsnorth", f"{_OF_SHIP}north(ing)?m?"],
    "east": ["gpseast", f"{_OF_SHIP}east(ing)?m?"],
    "heading": [
        "gyroheading",
        f"(gyro|ships?|vessel|true)?(heading|hdg|hdt|gyro)(true)?{_DEGREES}",
    ],
    "roll": ["mruroll", f"roll{_DEGREES}"],
    "pitch": ["mrupitch", f"pitch{_DEGREES}"],
    "relative_wind_speed": [f"(anemometerspeed|aws|{_RELATIVE}(speed|spd)){_SPEED_UNIT}"],
    "relative_wind_angle": [f"(anemometerangle|awa|{_RELATIVE}(angle|dir|direction)){_DEGREES}"],
    "setpoint_latitude": [f"setpointlat(itude)?{_DEGREES}"],
    "setpoint_longitude": [f"setpoint(lon|long|longitude){_DEGREES}"],
    "setpoint_north": ["setpointnorth(ing)?m?"],
    "setpoint_east": ["setpointeast(ing)?m?"],
    "on_station": ["onstation|ondp"],
}
# For each variable that can have another unit, the weather variable with the same units.
_UNITS_OF = {name: "depth" for name in _NAMES if name.endswith(("north", "east"))}
_UNITS_OF |= dict.fromkeys(["heading", "roll", "pitch", "relative_wind_angle"], "wind_direction")
_UNITS_OF |= {"relative_wind_speed": "wind_speed"} | {name: name for name in VARIABLES}
_LARGEST_DEGREES = {"latitude": 90, "longitude": 360, "heading": 360, "roll": 90, "pitch": 90}
_YES_OR_NO = {"true": 1.0, "yes": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "n": 0.0}
_THRUSTER = re.compile(r"thruster_\d\d?_(angle_)?(order|feedback)")
_VOTED = re.compile(r"(reference|gyro|anemometer)_\d+_\w+|disagreement")
_MOST_FURTHER = 100  # channels

type Columns = dict[str, Floats]  # by variable


@dataclass
class TableReader:
    """Reads the tables of one ship. The options are those of `dpsim.import_log`.

    Attributes:
        further: The channels found so far that the simulator does not have.
        in_metres: Whether the positions are metres. They are then placed near 0° N 0° E.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    conventions: Mapping[str, str] = field(default_factory=dict)
    time_zone: str | None = None
    date_order: str | None = None
    time_format: str | None = None
    missing: Sequence[float] = ()

    def __post_init__(self) -> None:
        choices = ["time", *_NAMES, *VARIABLES]
        for name in self.columns:
            if name not in (*choices, *BRIDGE_CHANNELS) and not _THRUSTER.fullmatch(name):
                raise InputError(
                    f"--column: '{name}' is no channel of the bridge, nor one of "
                    f"{', '.join(choices)}."
                )
        for name, unit in self.units.items():
            if name not in _UNITS_OF or not converter(_UNITS_OF[name], unit):
                raise InputError(f"--unit: '{unit}' is no unit of a variable '{name}'.")
        self._options = Options(
            columns={name: c for name, c in self.columns.items() if name in ("time", *VARIABLES)},
            conventions=self.conventions,
            time_zone=self.time_zone,
            date_order=self.date_order,
            time_format=self.time_format,
        )
        self.further: dict[str, Channel] = {}
        self.in_metres, self._first_metres = False, 0j

    def find(self, name: str, data: bytes) -> list[Table]:
        """Return the tables in the file `name` that have two columns of known names."""
        knows = weather_columns.name_test(self._options)
        told = {plain(label) for label in self.columns.values()}

        def is_known(label: str) -> bool:
            return knows(label) or plain(label) in told or bool(_own_variable(label))

        tables = parse_tables(name, data, is_known, units=True)
        return [each for each in tables if sum(map(is_known, each.names)) >= 2]

    def refuse_unused(self) -> None:
        """Raise an error for any option that took no effect."""
        given = [f"--column {name}" for name in self.columns]
        given += [f"--unit {name}" for name in self.units] + ["--missing"] * bool(self.missing)
        for option in given:
            if option not in self._options.applied:
                raise InputError(f"{option} has no effect, as no table has such a column.")
        self._options.refuse_unused("these files")

    def read(self, table: Table, notes: list[str]) -> dict[Signal, Readings]:
        """Return the readings in `table`, and add what was assumed or left out to `notes`."""
        when = times.time_columns(table, self._options)
        spare = [i for i in range(table.width) if i not in when.date + when.clock]
        own = self._own_columns(table, spare)
        used = [column for each in own.values() for column in each.values()]
        dated = rows.dated_rows(table, when.date[0], used or spare, notes)
        table = table.select(rows.whole_rows(table, dated, None, notes))
        ticks, known = times.row_times(table, when, None, self._options, notes)
        table, time = table.select(known), ticks[known].astype(float) * STEP

        found: dict[Signal, np.ndarray] = {}
        for number, columns in own.items():
            values = {name: self._numbers(table, i, name, notes) for name, i in columns.items()}
            for quantity, value in self._quantities(table, columns, values):
                found[Signal(quantity, part=number)] = value
        spare = [column for column in spare if column not in used]
        weather = self._weather_columns(table, spare)
        source = Source(table.name, Provider(), table.labels, ticks=ticks[known], notes=notes)
        values = {name: self._weather(table, source, *column) for name, column in weather.items()}
        for quantity, value in _weather_quantities(values):
            found.setdefault(Signal(quantity), value)
        spare = [i for i in spare if i not in [column for column, _ in weather.values()]]
        found |= {Signal(name): value for name, value in self._further(table, spare, notes)}
        readings = {}
        for signal, value in found.items():
            # An empty cell is no reading, but an empty setpoint says that there is none.
            kept = np.isfinite(value) | (signal.quantity == Quantity.SETPOINT)
            if kept.any():
                readings[signal] = Readings(time[kept], value[kept].astype(complex))
        return readings

    def _own_columns(self, table: Table, spare: list[int]) -> dict[str, dict[str, int]]:
        """Return the column of each variable that is no weather, by the number of its sensor."""
        found: defaultdict[str, dict[str, int]] = defaultdict(dict)
        told = {name: table.position(label) for name, label in self.columns.items()}
        for name, column in told.items():
            if column is not None and name != "time":
                self._options.applied.add(f"--column {name}")
                found[""] |= {} if name in VARIABLES else {name: column}
        labels = {i: table.names[i] for i in spare if i not in told.values()}
        named = [(own, i) for i, label in labels.items() if (own := _own_variable(label))]
        for (_, name, number), column in sorted(named):
            if told.get(name) is None:
                found[number].setdefault(name, column)
        return found

    def _weather_columns(self, table: Table, spare: list[int]) -> dict[str, tuple[int, Meaning]]:
        """Return the best of the `spare` columns for each weather variable, with its meaning."""
        meanings = weather_columns.meanings_of(table, {}, self._options)
        best_last = sorted(meanings, key=lambda i: (meanings[i].rank, i), reverse=True)
        found = {meanings[i].quantity: (i, meanings[i]) for i in best_last if i in spare}
        wanted = set(VARIABLES)
        for pair in {"wind_speed", "wind_direction"}, {"current_speed", "current_direction"}:
            if not pair <= found.keys():  # One alone is kept or left out as any other column is.
                wanted -= pair
        return {name: column for name, column in found.items() if name in wanted}

    def _numbers(self, table: Table, column: int, name: str, notes: list[str]) -> Floats:
        values = self._cells(table, column, _YES_OR_NO if name == "on_station" else {})
        if name in _UNITS_OF:
            values = self._in_our_unit(table, column, name, _unit_of(table, column, name), values)
            if name == "relative_wind_speed" and not _unit_of(table, column, name):
                notes += [] if name in self.units else [_no_unit(table, column, "m/s")]
        largest = _LARGEST_DEGREES.get(name.removeprefix("setpoint_"), np.inf)
        if (wrong := np.abs(values) > largest).any():
            reason = f"is no {name} in decimal degrees. If it means no value, add --missing CODE"
            raise table.error(column, int(wrong.argmax()), reason)
        return values

    def _cells(self, table: Table, column: int, words: Mapping[str, float]) -> Floats:
        values = table.numbers(column, words)
        self._options.applied.add("--missing")
        return np.where(np.isin(values, self.missing) | np.isinf(values), np.nan, values)

    def _in_our_unit(
        self, table: Table, column: int, name: str, stated: str | None, values: Floats
    ) -> Floats:
        self._options.applied.add(f"--unit {name}")
        if not (unit := self.units.get(name, stated)):
            return values
        if not (convert := converter(_UNITS_OF[name], unit)):
            raise InputError(
                f"{table.name}: column {table.names[column]!r} is in '{unit}', which is no known "
                f"unit. Add --unit {name}=UNIT."
            )
        return convert(values)

    def _quantities(
        self, table: Table, columns: dict[str, int], values: Columns
    ) -> Iterator[tuple[str, np.ndarray]]:
        def pair(first: str, second: str) -> np.ndarray | None:
            if (first in values) != (second in values):
                has, lacks = (first, second) if first in values else (second, first)
                raise InputError(
                    f"{table.name} has a column of {has} and none of {lacks}. Name it with "
                    f"--column {lacks}=NAME. Its columns are {table.listed()}."
                )
            return values.pop(first) + 1j * values.pop(second) if first in values else None

        place, metres = pair("latitude", "longitude"), pair("north", "east")
        setpoint = pair("setpoint_latitude", "setpoint_longitude")
        setpoint_metres = pair("setpoint_north", "setpoint_east")
        if place is not None:
            yield Quantity.POSITION, np.where(place == 0, np.nan, place)
        elif metres is not None and np.isfinite(metres).any():
            if table.names[columns["north"]] == "gps_north":  # It is measured from the setpoint.
                setpoint_metres = 0 * metres if setpoint_metres is None else setpoint_metres
                setpoint_metres = np.nan_to_num(setpoint_metres)
                metres = metres + setpoint_metres
            if not self.in_metres:
                self.in_metres, self._first_metres = True, metres[np.isfinite(metres)][0]
            yield Quantity.POSITION, place_of(metres - self._first_metres, 0)
            if setpoint_metres is not None:
                setpoint = place_of(setpoint_metres - self._first_metres, 0)
        if setpoint is not None:
            yield Quantity.SETPOINT, setpoint
        if (wind := pair("relative_wind_speed", "relative_wind_angle")) is not None:
            yield Quantity.WIND, np.where(wind.real >= 0, wind.real * facing(wind.imag), np.nan)
        channels = {"roll": "mru_roll", "pitch": "mru_pitch"}
        yield from ((channels.get(name, name), value) for name, value in values.items())

    def _weather(self, table: Table, source: Source, column: int, meaning: Meaning) -> Floats:
        """Read a column of weather in our unit and convention, cleaned as weather records are."""
        name, ours = meaning.quantity, VARIABLES[meaning.quantity].unit
        raw = Raw(self._cells(table, column, weather_columns.words_for(name)))
        self._options.applied.add(f"--unit {name}")
        if not (unit := self.units.get(name, meaning.unit)) and not is_direction(name):
            source.notes.append(_no_unit(table, column, ours))
        values, _ = clean(
            source, Field(table.names[column], meaning, lambda: raw), raw, unit or ours, ()
        )
        if name == "wind_speed" and meaning.level:
            return wind_at_ten_metres(values, meaning.level)
        self._options.applied.add(f"--convention {name}")
        convention = self.conventions.get(name, meaning.convention)
        if is_direction(name):
            return bearing(values + 180 * (convention not in (None, convention_of(name))))
        return values * PEAK_RATIO[meaning.kind or "tp"]

    def _further(
        self, table: Table, spare: list[int], notes: list[str]
    ) -> Iterator[tuple[str, Floats]]:
        """Yield each other column of numbers, as a channel of its own."""
        left_out = []
        for column in spare:
            label = table.names[column]
            name = "_".join(re.findall("[a-z0-9]+", re.sub(r"[(\[].*", "", label.lower())))[:40]
            name = "mru_heave" if name == "heave" else name
            full = len(self.further) >= _MOST_FURTHER and name not in self.further
            ours = name in (*SHIP_CHANNELS, *PARTS, *Quantity) or _VOTED.fullmatch(name)
            try:
                values = self._cells(table, column, {})
            except InputError:
                values = np.zeros(0)
            if not name or ours or full or not np.isfinite(values).any():
                left_out += [repr(label[:50])] if label else []
                continue
            largest = max(np.nanmax(np.abs(values)), 1e-6)
            step = 10.0 ** (math.ceil(math.log10(min(largest, 1e30))) - 6)
            unit = _unit_of(table, column, "") or "1"
            found = Channel(
                unit=unit, resolution=step, truth=False, description=label[:80], bits=32
            )
            if step >= self.further.get(name, found)["resolution"]:
                self.further[name] = found
            yield name, values
        if left_out:
            notes.append(f"Left out: these columns of {table.name}: {', '.join(left_out[:40])}.")


def _own_variable(label: str) -> tuple[int, str, str] | None:
    """Return the rank of a column's name, the variable that it holds, and its sensor's number."""
    if label in BRIDGE_CHANNELS or _THRUSTER.fullmatch(label):
        return 0, label, ""
    name = bare_name(label)
    letters, number = re.sub(r"\d", "", name), re.sub(r"\D", "", name)
    for variable, patterns in ({} if _VOTED.fullmatch(label) else _NAMES).items():
        for rank, pattern in enumerate(patterns):
            if re.fullmatch(pattern, letters):
                return rank, variable, number
    return None


def _unit_of(table: Table, column: int, variable: str) -> str | None:
    """Return the unit that stands in brackets in a column's name, at its end, or under it."""
    label = table.names[column]
    if bracket := re.search(r"[(\[](.+?)[)\]]", label):
        return bracket[1][:20]
    if variable == "relative_wind_speed":
        ending = re.fullmatch(_NAMES[variable][0], re.sub(r"\d", "", bare_name(label)))
        if ending and ending["unit"]:
            return ending["unit"]
    return "".join(table.units[column : column + 1]).strip()[:20] or None


def _no_unit(table: Table, column: int, unit: str) -> str:
    return f"{table.names[column]!r} states no unit and is taken as {unit}."


def _weather_quantities(values: Columns) -> Iterator[tuple[str, Any]]:
    for stem, quantity in ("wind", Quantity.TRUE_WIND), ("current", Quantity.CURRENT):
        if {f"{stem}_speed", f"{stem}_direction"} <= values.keys():
            yield quantity, values[f"{stem}_speed"] * facing(values[f"{stem}_direction"])
    for name in ("wave_height", "wave_period", "wave_direction", "depth"):
        if name in values:
            yield f"measured_{name}", values[name]
