"""The eight weather variables, and the Dataset of records that carries them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import xarray as xr

Floats = NDArray[np.float64]
Ticks = NDArray[np.int64]
Mask = NDArray[np.bool_]

KNOT = 1852 / 3600  # m/s

Provenance = Literal["assumed", "derived", "stated", "measured"]  # the least certain first


class Means(NamedTuple):
    """The mean weather in m/s, m, s and degrees in [0, 360), with the wind at a height of 10 m."""

    wind_speed: Floats
    wind_direction: Floats
    wave_height: Floats
    wave_period: Floats
    wave_direction: Floats
    current_speed: Floats
    current_direction: Floats
    depth: Floats


class Variable(NamedTuple):
    """A variable's unit, its CF standard name, and the range of values that weather can have."""

    unit: str
    standard_name: str
    lowest: float
    highest: float


VARIABLES = {
    "wind_speed": Variable("m/s", "wind_speed", 0, 75),
    "wind_direction": Variable("degree", "wind_from_direction", 0, 360),
    "wave_height": Variable("m", "sea_surface_wave_significant_height", 0, 25),
    "wave_period": Variable(
        "s", "sea_surface_wave_period_at_variance_spectral_density_maximum", 1, 30
    ),
    "wave_direction": Variable("degree", "sea_surface_wave_from_direction", 0, 360),
    "current_speed": Variable("m/s", "sea_water_speed", 0, 8),
    "current_direction": Variable("degree", "sea_water_velocity_to_direction", 0, 360),
    "depth": Variable("m", "sea_floor_depth_below_sea_surface", 1, 11_000),
}
REQUIRED = ("wind_speed", "wind_direction", "wave_height")


def is_direction(name: str) -> bool:
    return name.endswith("_direction")


def convention_of(direction: str) -> str:
    """Return "to" for the current, whose direction is where it goes, and otherwise "from"."""
    return "to" if direction == "current_direction" else "from"


def make_records(
    times: NDArray[np.datetime64], values: Mapping[str, Floats], **attrs: Any
) -> xr.Dataset:
    """Build a Dataset of weather records.

    Args:
        times: The UTC time of each record, rising.
        values: An array for each variable that is known, in the units of `VARIABLES`.
        attrs: The attributes of the Dataset.
    """
    import pandas as pd
    import xarray as xr

    # With `fastpath` and a ready index, xarray does not import dask, which takes 0.3 s.
    variables = {
        name: xr.Variable(
            ("time",),
            np.asarray(values[name], np.float64),
            {"units": kind.unit, "standard_name": kind.standard_name},
            fastpath=True,
        )
        for name, kind in VARIABLES.items()
        if name in values
    }
    index = xr.indexes.PandasIndex(
        pd.DatetimeIndex(np.asarray(times, "datetime64[ns]"), name="time"), "time"
    )
    return xr.Dataset(variables, xr.Coordinates.from_xindex(index), attrs)
