"""Opening, seeking, zooming, scanning and exporting: a long log beside a one-day log and xarray.

    python benchmarks/read_log.py LOG

Make LOG with `dpwatch simulate --out LOG`, of any length.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import xarray as xr

import dpsim
from weather_data.clock import DAY, MINUTE

QUARTER = 15 * MINUTE
POINTS = 1500


def milliseconds(call, arguments):
    """The median time of `call` for each of `arguments`."""
    times = []
    for argument in arguments:
        began = time.perf_counter()
        call(argument)
        times.append(time.perf_counter() - began)
    return 1e3 * statistics.median(times)


def measure(path):
    """Every row but the last opens the log afresh. The first reading fills the system's cache."""
    log = dpsim.open_log(path)
    ticks = np.random.default_rng().integers(log.start, log.stop - QUARTER, 40).tolist()

    def with_xarray(tick):
        opened = xr.open_zarr(path, create_default_indexes=False, chunks=None)
        opened.isel(time=slice(tick - log.start, tick - log.start + QUARTER)).load()

    def read(tick):
        dpsim.open_log(path).read(tick, tick + QUARTER)

    def whole(opened):
        return opened.envelope("drift", log.start, log.stop, POINTS)

    calls = {
        "open": lambda _: dpsim.open_log(path),
        "open, read 15 min, perhaps from disk": read,
        "open, read 15 min of all channels": read,
        "open, window of 15 min": lambda t: dpsim.open_log(path).window(t, t + QUARTER),
        "  the same through xarray.open_zarr": with_xarray,
        "open, envelope of the whole log": lambda _: whole(dpsim.open_log(path)),
        "envelope of the whole log again": lambda _: whole(log),
    }
    return {
        label: milliseconds(call, ticks[:7] if call is with_xarray else ticks)
        for label, call in calls.items()
    }


def scan(path, days):
    """ns for a sample of all channels, read a day at a time, by dpwatch and by xarray."""
    log = dpsim.open_log(path)
    opened = xr.open_zarr(path, create_default_indexes=False, chunks=None)
    firsts = range(0, days * DAY, DAY)
    ours = milliseconds(lambda at: log.read(log.start + at, log.start + at + DAY), firsts)
    theirs = milliseconds(lambda at: opened.isel(time=slice(at, at + DAY)).load(), firsts)
    return 1e6 * ours / DAY, 1e6 * theirs / DAY


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    log = dpsim.open_log(parser.parse_args().log)
    days = (log.stop - log.start) // DAY
    with tempfile.TemporaryDirectory() as folder:
        settings = {"weather": log.weather, "vessel": log.vessel, "start": log.spans[0][0]}
        day = dpsim.simulate(Path(folder, "day"), days=1, **settings)
        short, long = measure(day.path), measure(log.path)
        print(f"{'ms':38}{'1 day':>9}{f'{days} days':>10}{'ratio':>7}")
        for label in short:
            ratio = long[label] / short[label]
            print(f"{label:38}{short[label]:9.2f}{long[label]:10.2f}{ratio:7.2f}")
        ours, theirs = scan(log.path, min(days, 14))
        print(f"scan of all channels: {ours:.0f} ns a sample; through xarray {theirs:.0f} ns")
        for suffix in (".csv", ".parquet", ".nc"):
            out = Path(folder, f"day{suffix}")
            taken = milliseconds(lambda out: dpsim.export(day, out), [out] * 3)
            print(f"export of a day to {suffix}: {taken:.0f} ms, {out.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
