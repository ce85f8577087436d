"""Time `weather_data.read` on four kinds of file.

    python benchmarks/weather_reading.py [--scales 1 10 100]

Scale 1 is the usual size, which is two years of hourly records. The files hold the bundled weather,
repeated. Each time is the best of three runs in one process.
"""

import argparse
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

import weather_data


def records(scale: int) -> pd.DataFrame:
    table = weather_data.bundled().drop_vars("depth").to_dataframe()
    table = pd.concat([table] * scale)
    step = "h" if scale <= 10 else "min"
    return table.set_axis(pd.date_range("2000", periods=len(table), freq=step, name="time"))


def plain_csv(table: pd.DataFrame, path: Path) -> None:
    table.to_csv(path)


def spreadsheet_csv(table: pd.DataFrame, path: Path) -> None:
    spelling = {"sep": ";", "decimal": ",", "date_format": "%d/%m/%Y %H:%M"}
    table.to_csv(path, **spelling)


def ndbc_text(table: pd.DataFrame, path: Path) -> None:
    times = table.index
    columns = [times.year, times.month, times.day, times.hour, times.minute, table.wind_direction]
    columns += [table.wind_speed, table.wave_height, table.wave_period, table.wave_direction]
    names = (
        "YY  MM DD hh mm WDIR WSPD GST  WVHT   DPD   APD MWD   PRES  ATMP  WTMP  DEWP  VIS  TIDE"
    )
    row = "%4d %02d %02d %02d %02d %3d %4.1f 99.0 %5.2f %5.2f 99.00 %3d"
    row += " 1013.2  10.5   9.5 999.0 99.0 99.00"
    np.savetxt(path, np.column_stack(columns), row, header=names, comments="#")


def in_situ_netcdf(table: pd.DataFrame, path: Path) -> None:
    """Write a compressed file with flags and times in days, like those of Copernicus Marine."""
    days = (table.index - pd.Timestamp("1950")) / pd.Timedelta(days=1)
    file = xr.Dataset(coords={"TIME": ("TIME", days, {"units": "days since 1950-01-01"})})
    for name, column in table.items():
        kind = weather_data.VARIABLES[name]
        attrs = {"standard_name": kind.standard_name, "units": kind.unit}
        file[name] = ("TIME", column.to_numpy(np.float32), attrs)
        file[f"{name}_QC"] = ("TIME", np.ones(len(table), np.int8))
    file.to_netcdf(path, encoding={name: {"zlib": True} for name in file.variables})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10])
    scales = parser.parse_args().scales
    print("| File | Records | Time, ms |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for write in (plain_csv, spreadsheet_csv, ndbc_text, in_situ_netcdf):
            for scale in scales:
                table, path = records(scale), Path(folder) / f"{write.__name__}{scale}"
                write(table, path)
                best = min(timeit.repeat(partial(weather_data.read, path), number=1, repeat=3))
                print(f"| {write.__name__} | {len(table):,} | {best * 1e3:.0f} |", flush=True)


if __name__ == "__main__":
    main()
