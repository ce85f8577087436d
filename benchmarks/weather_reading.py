"""Time `weather_data.read` beside a bare pandas or xarray read of the same file.

    python benchmarks/weather_reading.py [--scales 1 10 100]

Scale 1 is the usual size: two years of hourly records. The files hold the bundled weather,
repeated. Each time is the best of several runs in one process, the two readers taking turns.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

import weather_data

Reader = Callable[[], object]


def records(scale: int) -> pd.DataFrame:
    table = weather_data.bundled().drop_vars("depth").to_dataframe()
    table = pd.concat([table] * scale)
    step = "h" if scale <= 10 else "min"
    return table.set_axis(pd.date_range("2000", periods=len(table), freq=step, name="time"))


def plain_csv(table: pd.DataFrame, path: Path) -> Reader:
    table.to_csv(path)
    return partial(pd.read_csv, path, parse_dates=["time"])


def spreadsheet_csv(table: pd.DataFrame, path: Path) -> Reader:
    spelling = {"sep": ";", "decimal": ",", "date_format": "%d/%m/%Y %H:%M"}
    table.to_csv(path, **spelling)
    return partial(pd.read_csv, path, parse_dates=["time"], **spelling)


def ndbc_text(table: pd.DataFrame, path: Path) -> Reader:
    times = table.index
    columns = [times.year, times.month, times.day, times.hour, times.minute, table.wind_direction]
    columns += [table.wind_speed, table.wave_height, table.wave_period, table.wave_direction]
    names = (
        "YY  MM DD hh mm WDIR WSPD GST  WVHT   DPD   APD MWD   PRES  ATMP  WTMP  DEWP  VIS  TIDE"
    )
    row = "%4d %02d %02d %02d %02d %3d %4.1f 99.0 %5.2f %5.2f 99.00 %3d"
    row += " 1013.2  10.5   9.5 999.0 99.0 99.00"
    np.savetxt(path, np.column_stack(columns), row, header=names, comments="#")
    return partial(pd.read_csv, path, sep=r"\s+")


def in_situ_netcdf(table: pd.DataFrame, path: Path) -> Reader:
    """Packed and flagged, with times as float days, like a Copernicus Marine file."""
    days = (table.index - pd.Timestamp("1950")) / pd.Timedelta(days=1)
    file = xr.Dataset(coords={"TIME": ("TIME", days, {"units": "days since 1950-01-01"})})
    for name, column in table.items():
        kind = weather_data.VARIABLES[name]
        attrs = {"standard_name": kind.standard_name, "units": kind.unit}
        file[name] = ("TIME", column.to_numpy(np.float32), attrs)
        file[f"{name}_QC"] = ("TIME", np.ones(len(table), np.int8))
    file.to_netcdf(path, encoding={name: {"zlib": True} for name in file.variables})
    return partial(xr.load_dataset, path, engine="netcdf4")


def best_times(readers: list[Reader], runs: int) -> list[float]:
    times = np.empty((runs, len(readers)))
    for run, index in np.ndindex(times.shape):
        start = time.perf_counter()
        readers[index]()
        times[run, index] = time.perf_counter() - start
    return times.min(axis=0).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10])
    scales = parser.parse_args().scales
    print("| File | Records | dpwatch, ms | Bare, ms | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for write in (plain_csv, spreadsheet_csv, ndbc_text, in_situ_netcdf):
            for scale in scales:
                table, path = records(scale), Path(folder) / f"{write.__name__}{scale}"
                readers = [partial(weather_data.read, path), write(table, path)]
                ours, bare = best_times(readers, runs=max(2, 7 - scale // 3))
                figures = f"{ours * 1e3:.0f} | {bare * 1e3:.0f} | {ours / bare:.2f}"
                print(f"| {write.__name__} | {len(table):,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
