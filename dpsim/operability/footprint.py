"""How far the vessel strays, by sea state."""

import numpy as np
import pandas as pd
import xarray as xr

BAND = 0.5  # m of significant wave height


def footprint(hours: xr.Dataset) -> pd.DataFrame:
    """The hours' largest drift, heading error, roll and thrust use, by heading and band of Hs.

    An hour off station counts as infinite drift. Leaving it out would flatter the worst seas most.
    """
    rows = hours.isel(time=hours["known"]).to_dataframe().reset_index()
    rows["drift"] = rows["drift"].mask(rows["off_station"] > 0, np.inf)
    rows["hs_from"] = np.floor(rows["wave_height"] / BAND) * BAND
    bands = rows.groupby([pd.Categorical(rows["heading"], hours["heading"].to_numpy()), "hs_from"])
    shares = bands[["workable", "static_workable", "off_station"]].mean()
    table = pd.DataFrame(
        {
            "hs_below": bands["hs_from"].first() + BAND,
            "hours": bands.size(),
            **shares,
            "drift_median": bands["drift"].quantile(0.5, interpolation="higher"),
            "drift_largest": bands["drift"].max(),
            **{
                f"{name}_p95": bands[name].quantile(0.95, interpolation="higher")
                for name in ("drift", "heading_error", "roll", "thrust_use")
            },
        }
    )
    return table.rename_axis(["heading", "hs_from"]).reset_index().astype({"heading": str})
