"""Judge each hour's figures against the job's limits."""

import xarray as xr

from .job import WEATHER_LIMITS, Limits

_DECIMALS = 4  # a float32 figure equal to its limit is within it


def breaches(hours: xr.Dataset, limits: Limits) -> dict[str, xr.DataArray]:
    """Where each limit is passed. Leaving station counts when the vessel's behaviour is limited."""
    given = limits.given()
    over = {name: hours[name].astype(float).round(_DECIMALS) > most for name, most in given.items()}
    if set(given) - set(WEATHER_LIMITS):
        over["off_station"] = hours["off_station"] > 0
    return over


def judge(hours: xr.Dataset, limits: Limits) -> xr.Dataset:
    """Add `workable` and `static_workable` to `hours`: 1, 0, or NaN in a gap."""
    workable = xr.ones_like(hours["drift"], bool)
    static = hours["static_holds"]
    for name, over in breaches(hours, limits).items():
        workable = workable & ~over
        if name in WEATHER_LIMITS:
            static = static & ~over
    known = hours["known"]
    return hours.assign(workable=workable.where(known), static_workable=static.where(known))
