"""Ride through the short dropouts of a real ship's readings, by holding the last one.

Real loggers and networks lose a few seconds all the time, and one missing sample would otherwise
void a minute's features.
"""

import numpy as np

from dpsim.log.channels import SensorState, Status, has_bits
from dpsim.log.source import Samples
from weather_data.clock import SECOND
from weather_data.spans import last_true

from .trailing import Flags, Series

LONGEST = 10 * SECOND  # about one wave


def held(samples: Samples) -> Samples:
    """Return `samples` with each missing reading, or silent state, held for up to `LONGEST`."""
    filled = {
        name: hold(
            values,
            has_bits(values, SensorState.SILENT) if name.endswith("_state") else np.isnan(values),
        )
        for name, values in samples.items()
    }
    if "status" in filled and "gps_north" in filled:
        ridden = np.isnan(samples["gps_north"]) & ~np.isnan(filled["gps_north"])
        ridden &= has_bits(filled["status"], Status.GPS_DROPOUT)
        filled["status"] = np.where(
            ridden, filled["status"] - Status.GPS_DROPOUT.value, filled["status"]
        )
    return filled


def hold(values: Series, missing: Flags, longest: int = LONGEST) -> Series:
    """Return `values` with the last good one in place of each `missing`, for `longest` ticks."""
    if not missing.any():
        return values
    places = np.arange(len(values))
    latest = last_true(~missing)
    return np.where(places - latest <= longest, values[latest], values)
