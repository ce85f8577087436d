"""`dpwatch import` of a ship whose sensors all send at 10 Hz, beside pynmeagps's parse call alone.

    python benchmarks/import_ship.py --days 0.01 1 3

She has two GNSS receivers (GGA, RMC), two gyros, a motion sensor and an anemometer, in one file
with a logger's prefix on each line: 6.9 million sentences and 0.6 GB a day.
"""

import argparse
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from measure import measure
from pynmeagps import NMEAReader

from dpsim.nmea.lines import checksum

RATE = 10  # Hz


def sentences(moment, north, east, heading):
    clock, date = f"{moment:%H%M%S.%f}"[:9], f"{moment:%d%m%y}"
    for name, apart in ("GPS1", 0), ("GPS2", 0.005):
        place = f"41{31 + apart + north / 1851:09.6f},N,070{40 + east / 1391:09.6f},W"
        yield name, f"GPGGA,{clock},{place},2,17,0.9,18.281,M,-30.109,M,26.0,0000"
        yield name, f"GPRMC,{clock},A,{place},0.01,63.4,{date},,,D"
    yield "GYRO1", f"HEHDT,{heading:06.2f},T"
    yield "GYRO2", f"HEHDT,{heading + 0.7:06.2f},T"
    yield "MRU", f"PSXN,23,{north:.2f},{east:.2f},,0.00"
    yield "WIND", f"WIMWV,{heading + 10 * east:05.1f},R,{12 + north:04.1f},N,A"


def write(path, days):
    moments = pd.date_range("2024-05-28", periods=round(days * 86_400 * RATE), freq="100ms")
    seconds = np.arange(len(moments)) / RATE
    north, east = np.sin(seconds / 1.3) / 2 + np.sin(seconds / 47), np.sin(seconds / 61)
    heading = 90 + np.sin(seconds / 31)
    with path.open("w", encoding="ascii") as file:
        for moment, *values in zip(moments.to_pydatetime(), north, east, heading, strict=True):
            stamp = moment.isoformat(timespec="milliseconds")
            for name, text in sentences(moment, *map(float, values)):
                file.write(f"{stamp}Z {name} ${text}*{checksum(text)}\n")
    return 8 * len(moments)


def peer_rate(path):
    with path.open("rb") as file:
        lines = [line[line.index(b"$") :] for line in islice(file, 100_000)]
    began = time.perf_counter()
    for line in lines:
        NMEAReader.parse(line)
    return len(lines) / (time.perf_counter() - began)


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--days", type=float, nargs="+", default=[0.01, 1])
    print("   days  sentences  wall s  CPU s  memory MB  sentences/s  pynmeagps  ratio")
    for number, days in enumerate([0.01, *parser.parse_args().days]):
        with tempfile.TemporaryDirectory() as folder:
            count = write(path := Path(folder, "ship.nmea"), days)
            wall, cpu, peak = measure("import", path, "--out", Path(folder, "log"))
            ours, theirs = count / wall, peer_rate(path)
            if number:  # The first run fills the cache of compiled code.
                print(
                    f"{days:7g}{count:11,}{wall:8.1f}{cpu:7.1f}{peak:11,.0f}{ours:13,.0f}"
                    f"{theirs:11,.0f}{ours / theirs:7.1f}"
                )


if __name__ == "__main__":
    main()
