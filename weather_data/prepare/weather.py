"""`Weather`: the mean weather at any tick, and the 2 Hz weather of any stretch of time."""

import hashlib
import json
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from ..angles import bearing
from ..clock import DAY, HOUR, MINUTE, Time, to_text, to_tick, to_times
from ..errors import InputError
from ..reading import gaps
from ..sources.bundled import bundled
from ..spans import as_list, contains, intersect, length
from ..synthesis import synthesise
from ..variables import VARIABLES, Means, is_direction, make_records
from .completion import complete, knots_of, ticks_of, usable_spans, without_dropouts
from .interpolation import Curve


class Weather:
    """Weather that is ready to simulate, made from `records` as `weather_data.read` returns them.

    The records and their attributes, which can be stored as JSON, are enough to make the same
    weather again.

    Attributes:
        spans: The [start, stop) stretches between long gaps, in ticks on whole minutes.
        start, stop: The first tick of the first span, and the tick after the last span.
        provenance: For each variable, whether it is mostly "measured", "stated" by the user,
            "derived" from other variables or "assumed".
        notes: Sentences that tell what was derived, assumed or found suspect.
        credits: The acknowledgements that the data's owners ask for.
        max_gap: The longest gap that is bridged, in hours.
        bridged_share: The fraction of the spans in which a gap in the records is filled in.
    """

    def __init__(self, records: xr.Dataset) -> None:
        self.records = records
        self.max_gap = float(records.attrs.get("max_gap", gaps.MAX_GAP))  # hours
        limit = self.max_gap * HOUR
        sound, doubts = without_dropouts(records)
        given = knots_of(sound)
        self._spans = usable_spans(given, limit, records.attrs.get("files", []))
        self.spans = as_list(self._spans)
        self.start, self.stop = self.spans[0][0], self.spans[-1][1]

        whole = complete(given, self._spans, limit, records.attrs)
        self.provenance = whole.provenance
        self._general_notes = [*records.attrs.get("notes", []), *whole.notes]
        self._doubts, self._estimates = doubts, whole.estimates
        self.notes = self.notes_between(*ticks_of(records)[[0, -1]])
        self.credits: list[str] = list(records.attrs.get("credits", []))
        self._bridged = whole.bridged
        self.bridged_share = length(whole.bridged) / length(self._spans)
        self._curves = [Curve(*whole.knots[name], limit, is_direction(name)) for name in VARIABLES]

    @classmethod
    def bundled(cls) -> Self:
        """Return the weather that comes with dpwatch: two years of a North Sea hindcast."""
        return cls(bundled())

    @classmethod
    def steady(
        cls,
        *,
        wind_speed: float = 0.0,
        wind_direction: float = 0.0,
        wave_height: float = 0.0,
        wave_period: float = 8.0,
        wave_direction: float | None = None,
        current_speed: float = 0.0,
        current_direction: float = 0.0,
        depth: float = 50.0,
        start: Time = "2008-01-01",
        days: float = 1.0,
    ) -> Self:
        """Return weather whose means never change, and which has no tide.

        Args:
            wind_speed: The mean wind at 10 m, in m/s.
            wind_direction: Where the wind comes from, in degrees.
            wave_height: The significant wave height, in m.
            wave_period: The peak period, in s.
            wave_direction: Where the waves come from, in degrees. The default is the wind's.
            current_speed: The current, in m/s.
            current_direction: Where the current goes to, in degrees.
            depth: The water depth, in m.
            start: The UTC time or the tick at which the weather begins.
            days: How long it lasts.
        """
        first = to_tick(start)
        if not days * DAY >= MINUTE:
            raise InputError(f"Steady weather must last a minute or more, not {days} days.")
        if wave_direction is None:
            wave_direction = wind_direction
        levels = [wind_speed, wind_direction, wave_height, wave_period, wave_direction]
        levels += [current_speed, current_direction, depth]
        last = first + round(days * DAY)
        times = to_times(np.r_[np.arange(first, last, 3 * HOUR), last])
        values = {
            name: np.full(len(times), float(bearing(level) if is_direction(name) else level))
            for name, level in zip(VARIABLES, levels, strict=True)
        }
        provenance = dict.fromkeys(VARIABLES, "assumed")
        notes = ["The weather is steady and has no tide."]
        return cls(make_records(times, values, provenance=provenance, notes=notes, tide=False))

    def means(self, ticks: ArrayLike) -> Means:
        """Return the mean weather at `ticks`. Outside the spans, the nearest values hold."""
        at = np.atleast_1d(np.asarray(ticks, np.int64))
        return Means(*(curve(at) for curve in self._curves))

    def usable(self, ticks: ArrayLike) -> NDArray[np.bool_]:
        """Return whether each of `ticks` lies in one of the spans, and so can be simulated."""
        return contains(self._spans, np.asarray(ticks, np.int64))

    def bridged(self, ticks: ArrayLike) -> NDArray[np.bool_]:
        """Return whether each of `ticks` lies in a gap of the records that was filled in."""
        return contains(self._bridged, np.asarray(ticks, np.int64))

    def notes_between(self, start: int, stop: int) -> list[str]:
        """Return the notes for the ticks [start, stop), without those about other times."""
        spans = intersect(self._spans, [(start, stop)])
        doubts = [doubt.note(start, stop) for doubt in self._doubts]
        estimates = [estimate.note(spans) for estimate in self._estimates]
        return [*self._general_notes, *filter(None, doubts + estimates)]

    def window(self, start: Time, end: Time, seed: int = 0) -> xr.Dataset:
        """Return the 2 Hz weather that a simulation with `seed` feels.

        Args:
            start, end: The first UTC time, and the time after the last.
            seed: The seed of the gusts and waves.

        Returns:
            A Dataset on `time` with the eight variables, `wave_elevation` (m), `wave_envelope` (m)
            and `bridged`. It is NaN outside the spans. A window of over a month is computed a day
            at a time as it is used, and has no index on `time`.
        """
        return _window(self, to_tick(start), to_tick(end), seed)

    @cached_property
    def digest(self) -> str:
        """A hash of the records' values and of the settings that change the means."""
        attrs = self.records.attrs
        settings = [float(attrs.get("anemometer_height") or 10), self.max_gap]
        digest = hashlib.sha256(json.dumps([*settings, bool(attrs.get("tide", True))]).encode())
        for name, (ticks, values) in knots_of(self.records).items():
            digest.update(name.encode() + ticks.tobytes() + values.tobytes())
        return digest.hexdigest()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.records,)


_EAGER = 31 * DAY  # a window up to this long is computed at once, and takes about 270 MB
_UNITS = {name: kind.unit for name, kind in VARIABLES.items()}
_UNITS |= {"wave_elevation": "m", "wave_envelope": "m"}


def _window(weather: Weather, start: int, stop: int, seed: int) -> xr.Dataset:
    """Build the Dataset for `Weather.window`."""
    import dask.array

    if stop <= start or stop <= weather.start or start >= weather.stop:
        raise InputError(
            f"There is no weather from {to_text(start)} to {to_text(stop)}. It runs from "
            f"{to_text(weather.start)} to {to_text(weather.stop)}."
        )
    ticks = dask.array.arange(start, stop, chunks=DAY, dtype=np.int64)
    shape = {"new_axis": 0, "chunks": ((len(_UNITS),), *ticks.chunks)}
    samples = ticks.map_blocks(
        partial(_samples, weather, seed), meta=np.empty((0, 0), "f4"), **shape
    )
    window = xr.Dataset(
        {
            name: ("time", samples[i], {"units": unit})
            for i, (name, unit) in enumerate(_UNITS.items())
        },
        xr.Coordinates({"time": ("time", ticks.map_blocks(to_times, meta=to_times([])))}, {}),
        {"seed": seed, "credits": "; ".join(weather.credits)},
    )
    window["bridged"] = ("time", ticks.map_blocks(weather.bridged, meta=np.empty(0, bool)))
    return window if stop - start > _EAGER else window.load(scheduler="sync").set_xindex("time")


def _samples(weather: Weather, seed: int, ticks: np.ndarray) -> np.ndarray:
    """The 2 Hz weather at consecutive `ticks`, with a row for each variable."""
    series = synthesise(weather.means, seed, int(ticks[0]), int(ticks[-1]) + 1)
    samples = np.stack([getattr(series, name) for name in _UNITS])
    samples[:, ~weather.usable(ticks)] = np.nan
    return samples
