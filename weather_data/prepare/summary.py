"""Summarise what records hold and lack, as `dpwatch weather inspect` reports it."""

from typing import Any

import numpy as np
import xarray as xr

from ..clock import DAY, HOUR, MINUTE, to_text
from ..errors import InputError
from ..reading import gaps
from ..reading.suspects import SPIKES, suspects
from ..spans import length, subtract
from ..variables import VARIABLES, Floats, Ticks, is_direction
from .completion import ticks_of
from .weather import Weather


def summarise(records: xr.Dataset) -> dict[str, Any]:
    """Describe `records`, as `dpwatch weather inspect --json` prints it.

    Returns:
        A dict that can be written as JSON. It has the attributes of the records, the figures and
        gaps of each variable under "variables", and either "usable_days", "bridged_share" and
        "skipped" or, if the records cannot be simulated, the reason under "refusal".
    """
    ticks = ticks_of(records)
    values = {name: records[name].values for name in VARIABLES if name in records}
    summary: dict[str, Any] = {"notes": [], "max_gap": gaps.MAX_GAP, **records.attrs}
    summary |= {"start": to_text(ticks[0]), "end": to_text(ticks[-1]), "records": len(ticks)}
    provenance = summary.pop("provenance", {})
    try:
        weather = Weather(records)
    except InputError as error:
        summary["refusal"] = str(error)
    else:
        provenance, spans = weather.provenance, np.array(weather.spans)
        skipped = subtract(np.array([[ticks[0], ticks[-1]]]), spans)
        limit = weather.max_gap * HOUR
        summary |= {
            "notes": weather.notes,
            "usable_days": length(spans) / DAY,
            "bridged_share": weather.bridged_share,
            "skipped": [
                {"start": to_text(start), "end": to_text(stop), "hours": (stop - start) / HOUR}
                for start, stop in skipped.tolist()
                if stop - start > limit or weather.start < start < weather.stop
            ],
        }

    doubts = suspects(ticks, values)
    summary["variables"] = {}
    for name, kind in VARIABLES.items():
        about = {"unit": kind.unit, "provenance": provenance.get(name, "absent"), "values": 0}
        if name in values and (known := ~np.isnan(values[name])).any():
            about |= _gaps(ticks[known], ticks, summary["max_gap"] * HOUR)
            if name == "depth" and np.ptp(values[name][known]) == 0:  # a constant depth has no gaps
                about |= {"short_gaps": 0, "long_gaps": 0, "longest_gap_hours": 0}
            if not is_direction(name):
                good = values[name][known]
                about |= {"min": good.min(), "mean": good.mean(), "max": good.max()}
            about["suspects"] = {
                doubt: _worst(ticks[mask], values[name][mask], doubt)
                for doubt, mask in doubts.get(name, {}).items()
                if mask.any()
            }
        summary["variables"][name] = about
    return summary


def _gaps(known: Ticks, ticks: Ticks, limit: float) -> dict[str, Any]:
    """The interval and gaps of a variable that has values at `known` among all the `ticks`."""
    short = gaps.short_gaps(known, limit)
    long = np.diff(np.r_[ticks[0], known, ticks[-1]])
    long = long[long > limit]
    return {
        "values": len(known),
        "step_minutes": float(np.median(np.diff(known))) / MINUTE if len(known) > 1 else 0.0,
        "short_gaps": len(short),
        "long_gaps": len(long),
        "longest_gap_hours": int(np.r_[0, long, np.diff(short).ravel() + 1].max()) / HOUR,
    }


def _worst(ticks: Ticks, values: Floats, doubt: str) -> dict[str, Any]:
    """Count suspect values, and give an example: the highest spike, or else the first."""
    index = values.argmax() if doubt == SPIKES else 0
    return {"count": len(ticks), "value": float(values[index]), "time": to_text(ticks[index])}
