"""The weather that comes with dpwatch."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from ..variables import make_records

PATH = Path(__file__).parent / "data" / "nora3_dudgeon_2008_2009.csv.gz"
_DEPTH = 20.0  # m, roughly; the hindcast does not give it


def bundled() -> xr.Dataset:
    """Return the records of the NORA3 hindcast for 2008 and 2009 near Dudgeon in the North Sea.

    They are hourly and have no gaps, and are in the form that `weather_data.read` returns.
    """
    table = pd.read_csv(PATH, comment="#", index_col="time", parse_dates=True)
    values = {str(name): column.to_numpy(copy=True) for name, column in table.items()}
    return make_records(
        table.index.to_numpy(),
        values | {"depth": np.full(len(table), _DEPTH)},
        credits=["Based on data from MET Norway (NORA3 hindcast, CC BY 4.0)"],
        notes=["Wind and waves are the NORA3 hindcast near Dudgeon: modelled, not observed."],
        provenance=dict.fromkeys(values, "measured") | {"depth": "assumed"},
        anemometer_height=10.0,
        latitude=53.324,
        longitude=1.32,
    )
