"""How far the vessel strays, by sea state."""

import numpy as np
import pandas as pd
import xarray as xr

BAND = 0.5  # m of significant wave height


def footprint(hours: xr.Dataset) -> pd.DataFrame:
    """The hours' largest drift, heading error, roll and thrust use, by heading and band of Hs.

    Hours off station are counted and left out of the figures, which describe station keeping.
    """
    rows = hours.isel(time=hours["known"]).to_dataframe().reset_index()
    rows["hs_from"] = np.floor(rows["wave_height"] / BAND) * BAND
    keys = [pd.Categorical(rows["heading"], hours["heading"].to_numpy()), rows["hs_from"]]
    every = rows.groupby(keys)
    held = rows.where(rows["off_station"] == 0).groupby(keys)
    table = pd.DataFrame(
        {
            "hs_below": every["hs_from"].first() + BAND,
            "hours": every.size(),
            "workable": every["workable"].mean(),
            "static_workable": every["static_workable"].mean(),
            "off_station": every["off_station"].mean(),
            "drift_median": held["drift"].median(),
            "drift_p95": held["drift"].quantile(0.95),
            "drift_largest": held["drift"].max(),
            **{
                f"{name}_p95": held[name].quantile(0.95)
                for name in ("heading_error", "roll", "thrust_use")
            },
        }
    )
    return table.rename_axis(["heading", "hs_from"]).reset_index().astype({"heading": str})
