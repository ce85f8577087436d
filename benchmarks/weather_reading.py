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
    columns = {"#YY": times.year, "MM": times.month, "DD": times.day, "hh": times.hour}
    columns |= {"mm": times.minute, "WDIR": table.wind_direction.astype(int)}
    columns |= {"WSPD": table.wind_speed.round(1), "GST": 99.0, "WVHT": table.wave_height}
    columns |= {"DPD": table.wave_period, "APD": 99.0, "MWD": table.wave_direction.astype(int)}
    columns |= {"PRES": 1013.2, "ATMP": 10.5, "WTMP": 9.5, "DEWP": 999.0, "VIS": 99.0, "TIDE": 99.0}
    pd.DataFrame(columns).to_csv(path, sep=" ", index=False)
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
