"""The mean weather at any tick: records with their gaps judged and what they lack filled in."""

import hashlib
import json
from functools import cached_property
from typing import Any, Self

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from . import gaps
from .bundle import bundled
from .clock import DAY, HOUR, MINUTE, Time, to_tick, to_times
from .completion import complete, knots_of, usable_spans, without_dropouts
from .curve import Curve
from .errors import InputError
from .variables import VARIABLES, Means, is_direction, make_records


class Weather:
    """Weather ready to simulate, made from `records` as `weather_data.read` returns them.

    The records and their JSON attributes are all it takes to make the same weather again.

    Attributes:
        spans: the [start, stop) stretches between long gaps, in ticks on whole minutes.
        provenance: for each variable, whether it is mostly measured, derived or assumed.
        notes: all that was derived or assumed, in words.
        bridged_share: the part of the spans for which `bridged` holds.
    """

    def __init__(self, records: xr.Dataset) -> None:
        self.records = records
        self.max_gap = float(records.attrs.get("max_gap", gaps.MAX_GAP))  # hours
        limit = self.max_gap * HOUR
        sound, doubts = without_dropouts(records)
        given = knots_of(sound)
        self._spans = usable_spans(given, limit, records.attrs.get("files", []))
        self.spans: list[tuple[int, int]] = [(a, b) for a, b in self._spans.tolist()]
        self.start, self.stop = self.spans[0][0], self.spans[-1][1]

        whole = complete(given, self._spans, limit, records.attrs)
        self.provenance = whole.provenance
        self.notes: list[str] = [*records.attrs.get("notes", []), *doubts, *whole.notes]
        self.credits: list[str] = list(records.attrs.get("credits", []))
        self._bridged = whole.bridged
        self.bridged_share = gaps.length(whole.bridged) / gaps.length(self._spans)
        self._curves = [Curve(*whole.knots[name], limit, is_direction(name)) for name in VARIABLES]

    @classmethod
    def bundled(cls) -> Self:
        """Two years of the NORA3 hindcast in the North Sea."""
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
        start: Time | int = "2008-01-01",
        days: float = 1.0,
    ) -> Self:
        """Weather that never changes and has no tide. Waves follow the wind unless told."""
        first = start if isinstance(start, int) else to_tick(start)
        if not days * DAY >= MINUTE:
            raise InputError(f"Steady weather must last a minute or more, not {days} days.")
        if wave_direction is None:
            wave_direction = wind_direction
        levels = [wind_speed, wind_direction, wave_height, wave_period, wave_direction]
        levels += [current_speed, current_direction, depth]
        last = first + round(days * DAY)
        times = to_times(np.r_[np.arange(first, last, 3 * HOUR), last])
        values = {
            name: np.full(len(times), float(level % 360 if is_direction(name) else level))
            for name, level in zip(VARIABLES, levels, strict=True)
        }
        provenance = dict.fromkeys(VARIABLES, "assumed")
        notes = ["The weather is steady and has no tide."]
        return cls(make_records(times, values, provenance=provenance, notes=notes, tide=False))

    def means(self, ticks: ArrayLike) -> Means:
        """The mean weather at `ticks`. Outside the spans the nearest values hold."""
        at = np.atleast_1d(np.asarray(ticks, np.int64))
        return Means(*(curve(at) for curve in self._curves))

    def usable(self, ticks: ArrayLike) -> NDArray[np.bool_]:
        """Whether each of `ticks` lies in a span."""
        return gaps.inside(self._spans, np.asarray(ticks, np.int64))

    def bridged(self, ticks: ArrayLike) -> NDArray[np.bool_]:
        """Whether at each of `ticks` a variable that the records do hold had to be filled in."""
        return gaps.inside(self._bridged, np.asarray(ticks, np.int64))

    def window(self, start: Time, end: Time, seed: int = 0) -> xr.Dataset:
        """The 2 Hz weather from `start` up to `end`, as a simulation with `seed` feels it.

        It is NaN outside the spans. A window of over a month is computed only as it is used.
        """
        from .window import window

        return window(self, to_tick(start), to_tick(end), seed)

    @cached_property
    def digest(self) -> str:
        """A hash of all that the means depend on, and not of where the records came from."""
        attrs = self.records.attrs
        settings = [float(attrs.get("anemometer_height") or 10), self.max_gap]
        digest = hashlib.sha256(json.dumps([*settings, bool(attrs.get("tide", True))]).encode())
        for name, (ticks, values) in knots_of(self.records).items():
            digest.update(name.encode() + ticks.tobytes() + values.tobytes())
        return digest.hexdigest()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.records,)
