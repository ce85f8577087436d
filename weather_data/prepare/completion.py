"""Complete the records, so that all eight variables have values throughout the usable time."""

from collections.abc import Mapping
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from ..clock import HOUR, MINUTE, to_text, to_ticks
from ..errors import InputError
from ..reading import gaps
from ..reading.suspects import DROPOUTS, erase_sensor, suspects
from ..reading.units import wind_at_ten_metres
from ..spans import SpanArray, intersect, length, subtract, union
from ..variables import REQUIRED, VARIABLES, Floats, Provenance, Ticks, is_direction, make_records
from . import estimates
from .interpolation import Curve

CALM = 0.5  # m/s; in less wind a vane may show no direction, which does not count as a gap
_TIDE_STEP = 20 * MINUTE


class Knots(NamedTuple):
    """The values of one variable, and the ticks at which it has them."""

    ticks: Ticks
    values: Floats


class Doubt(NamedTuple):
    """The ticks at which a variable has suspect values of one kind, such as spikes."""

    name: str
    kind: str
    ticks: Ticks

    def note(self, start: int, stop: int) -> str | None:
        """Describe those from `start` to `stop`, if there are any."""
        if not len(ticks := self.ticks[(self.ticks >= start) & (self.ticks <= stop)]):
            return None
        fate = "They are kept (see --drop-suspect)."
        if self.kind == DROPOUTS:
            fate = "They count as gaps; write 0.1 for a true calm."
        return f"{self.name} has {self.kind} ({len(ticks):,}, first at {to_text(ticks[0])}). {fate}"


class Estimate(NamedTuple):
    """The spans in which a variable is estimated, and how."""

    name: str
    provenance: Provenance
    method: str
    spans: SpanArray

    def note(self, spans: SpanArray) -> str | None:
        """Describe the estimate, if it is used within `spans`."""
        if not (estimated := length(intersect(self.spans, spans))):
            return None
        share = estimated / length(spans)
        when = f" in its long gaps ({100 * share:.3g}% of the time)" if share < 1 else ""
        return f"{self.name} is {self.provenance}{when}: {self.method}."


class Completed(NamedTuple):
    """Knots for all eight variables, and an account of what was filled in."""

    knots: dict[str, Knots]
    provenance: dict[str, Provenance]
    notes: list[str]  # those that hold at all times
    estimates: list[Estimate]
    bridged: SpanArray


_NONE = Knots(np.empty(0, np.int64), np.empty(0))


def ticks_of(records: xr.Dataset) -> Ticks:
    """The tick of each record. Times that do not rise are refused."""
    if "time" not in records.coords or records["time"].dtype.kind != "M":
        raise InputError("Weather records need a coordinate 'time' of UTC dates and times.")
    ticks = to_ticks(records["time"].values)
    if (np.diff(ticks) <= 0).any():
        raise InputError("The times of weather records must rise, by half a second or more.")
    return ticks


def without_dropouts(records: xr.Dataset) -> tuple[xr.Dataset, list[Doubt]]:
    """Return `records` with gaps where a sensor fell to zero, and all their suspect values.

    A false calm would make the vessel look better than she is, so dropouts go. A spike may be a
    real squall, so it stays.
    """
    ticks = ticks_of(records)
    values = {name: records[name].values.astype(float) for name in VARIABLES if name in records}
    # Records that a program built have no provenance, and their zeros are meant.
    sensed = [name for name in values if records.attrs.get("provenance", {}).get(name)]
    doubts = []
    for name, kinds in suspects(ticks, {name: values[name] for name in sensed}).items():
        doubts += [Doubt(name, kind, ticks[mask]) for kind, mask in kinds.items()]
        erase_sensor(values, name, kinds[DROPOUTS])
    return make_records(records["time"].values, values), doubts


def knots_of(records: xr.Dataset) -> dict[str, Knots]:
    """The values of each variable that has any. Values outside its range are refused."""
    ticks = ticks_of(records)
    knots = {}
    for name, kind in VARIABLES.items():
        if name not in records:
            continue
        values = records[name].values.astype(np.float64)
        known = ~np.isnan(values)
        wrong = np.flatnonzero((values < kind.lowest) | (values > kind.highest))
        if len(wrong):
            raise InputError(
                f"{name} is {values[wrong[0]]:g} at {to_text(ticks[wrong[0]])}, outside "
                f"{kind.lowest} to {kind.highest} {kind.unit}."
            )
        if known.any():
            knots[name] = Knots(ticks[known], values[known])
    if "wind_speed" in knots and "wind_direction" in knots:
        speed, direction = knots["wind_speed"], knots["wind_direction"]
        calms = speed.ticks[speed.values < CALM]
        calms = calms[~_among(calms, direction.ticks)]
        before = np.maximum(np.searchsorted(direction.ticks, calms) - 1, 0)
        knots["wind_direction"] = _joined(direction, Knots(calms, direction.values[before]))
    return knots


def usable_spans(given: Mapping[str, Knots], limit: float, files: list[str]) -> SpanArray:
    """The whole minutes in which no required variable is in a gap of over `limit` ticks."""
    place = f"{', '.join(files)}: " if files else ""
    if missing := [name for name in REQUIRED if name not in given]:
        raise InputError(
            f"{place}no values of {', '.join(missing)}. Simulating needs wind_speed, "
            f"wind_direction and wave_height. Add a file that has what is missing, or name its "
            f"column with --column {missing[0]}=NAME."
        )
    each = [gaps.covered(given[name].ticks, limit) for name in REQUIRED]
    spans = reduce(intersect, each)
    spans = (spans + np.array([MINUTE - 1, 0])) // MINUTE * MINUTE
    spans = spans[spans[:, 1] > spans[:, 0]]
    if not len(spans):
        extents = "; ".join(
            f"{name} from {to_text(given[name].ticks[0])} to {to_text(given[name].ticks[-1])}"
            for name in REQUIRED
        )
        raise InputError(
            f"{place}at no time are wind and waves both known, with values at most "
            f"{limit / HOUR:g} h apart ({extents}). Add files that overlap, or raise --max-gap."
        )
    return spans


def complete(
    given: Mapping[str, Knots], spans: SpanArray, limit: float, attrs: Mapping[str, Any]
) -> Completed:
    """Bring the wind to 10 m, and estimate the other variables wherever the `spans` lack them."""
    knots, notes = dict(given), []
    provenance = {name: attrs.get("provenance", {}).get(name, "measured") for name in VARIABLES}
    height = attrs.get("anemometer_height")
    if height is None and provenance["wind_speed"] != "assumed":
        notes.append(
            "The anemometer's height is not known, so the wind is taken as at 10 m. A buoy's is "
            "lower, which understates the wind (see --anemometer-height)."
        )
    elif height not in (None, 10):
        ticks, speeds = given["wind_speed"]
        knots["wind_speed"] = Knots(ticks, wind_at_ten_metres(speeds, height))
        notes.append(f"The wind is brought from {height:g} m to 10 m by the ISO 19901-1 profile.")

    depths = given.get("depth", _NONE).values
    mean_depth = float(depths.mean()) if len(depths) else estimates.DEPTH
    if sounding := attrs.get("tide", True) and len(depths) and np.ptp(depths) == 0:
        del knots["depth"]  # a constant depth has no tide in it, so one is added below
    bridged = [gaps.short_gaps(ticks, limit) for ticks, _ in knots.values()]

    estimated = []
    for name in [name for name in VARIABLES if name not in REQUIRED]:
        own = knots.get(name, _NONE)
        lacking = subtract(spans, gaps.covered(own.ticks, limit))
        # A variable that starts or ends a record or two late is not worth an estimate.
        if len(own.ticks):
            bridged.append(lacking)
            beside = _among(lacking, own.ticks).any(axis=1)
            lacking = lacking[(np.diff(lacking).ravel() > HOUR) | ~beside]
        if not len(lacking):
            continue
        estimate, origin, how = _estimate(name, lacking, knots, limit, mean_depth)
        knots[name] = _joined(own, estimate)
        if name == "depth" and sounding:
            origin = provenance[name]
        if length(lacking) > length(spans) / 2:
            provenance[name] = origin
        estimated.append(Estimate(name, origin, how, lacking))
    return Completed(knots, provenance, notes, estimated, intersect(union(*bridged), spans))


def _estimate(
    name: str, lacking: SpanArray, knots: Mapping[str, Knots], limit: float, depth: float
) -> tuple[Knots, Provenance, str]:
    """Estimate `name` throughout the spans `lacking`. Also return its provenance and method."""
    grids = [
        np.arange(-(-start // _TIDE_STEP) * _TIDE_STEP, stop, _TIDE_STEP) for start, stop in lacking
    ]
    ticks = np.sort(np.concatenate([*grids, lacking.ravel()]))
    ticks = ticks[np.r_[True, np.diff(ticks) > 0]]

    def known(name: str) -> Floats:
        return Curve(*knots[name], limit, is_direction(name))(ticks)

    if name == "wave_period":
        how = f"{estimates.PERIOD_FACTOR} sqrt(Hs), and at least {estimates.SHORTEST_PERIOD:g} s"
        return Knots(ticks, estimates.period_from_height(known("wave_height"))), "derived", how
    if name == "wave_direction":
        values = estimates.waves_from_wind(ticks, known("wind_speed"), known("wind_direction"))
        how = f"the mean direction of the wind over the last {estimates.SEA_MEMORY // HOUR} h"
        return Knots(ticks, values), "derived", how
    if name == "depth":
        rise = min(estimates.TIDE_HEIGHT, depth / 20)
        how = f"{depth:.4g} m, with an assumed tide of {rise:.2g} m either way at springs"
        return Knots(ticks, estimates.tidal_depth(ticks, depth)), "assumed", how
    speed, direction = estimates.tidal_stream(ticks)
    if name == "current_speed":
        how = (
            f"a semi-diurnal tidal stream of {estimates.STREAM} m/s at springs, half that at neaps"
        )
        return Knots(ticks, speed), "assumed", how
    axis = estimates.STREAM_AXIS
    how = f"the tidal stream floods to {axis:g} degrees, ebbs to {axis + 180:g} and turns clockwise"
    return Knots(ticks, direction), "assumed", how


def _among(ticks: Ticks, rising: Ticks) -> NDArray[np.bool_]:
    """As `np.isin(ticks, rising)`, but much faster on long records, because `rising` is sorted."""
    return rising.take(np.searchsorted(rising, ticks), mode="clip") == ticks


def _joined(own: Knots, extra: Knots) -> Knots:
    """Merge two sets of knots by time. Where both have a value, that of `own` is kept."""
    if not len(own.ticks) or not len(extra.ticks):
        return own if len(own.ticks) else extra
    ticks, first = np.unique(np.r_[own.ticks, extra.ticks], return_index=True)
    return Knots(ticks, np.r_[own.values, extra.values][first])
