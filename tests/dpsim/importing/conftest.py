import numpy as np
import pandas as pd
import pytest

from dpsim.nmea.lines import checksum

START = pd.Timestamp("2024-05-28 23:40")
# Metres in a degree of latitude and of longitude at 60 degrees north (WGS 84).
NORTH, EAST = 111_412.3, 55_800.0


class Ship:
    """Writes the files of a ship at 60° N 5° E, with one reading of each sensor a second."""

    def __init__(self, folder):
        self.folder, self.noise = folder, np.random.default_rng(0)

    def track(self, *legs):
        """Each leg is minutes, and the metres north + i east at which it ends."""
        ends = np.cumsum([0, *(minutes * 60 for minutes, _ in legs)])
        places = np.array([legs[0][1], *(place for _, place in legs)], complex)
        return np.interp(np.arange(ends[-1]), ends, places)

    def degrees(self, metres):
        metres = metres + self.noise.normal(0, 0.03, (len(metres), 2)) @ [1, 1j]
        return 60 + metres.real / NORTH, 5 + metres.imag / EAST

    def fixes(self, metres):
        clocks = self.times(len(metres)).strftime("%H%M%S")
        places = (
            f"{int(lat):02}{lat % 1 * 60:010.7f},N,{int(lon):03}{lon % 1 * 60:010.7f},E"
            for lat, lon in zip(*self.degrees(metres), strict=True)
        )
        return [f"GPGGA,{c},{p},2,12,1,9,M,,M,," for c, p in zip(clocks, places, strict=True)]

    def headings(self, degrees):
        degrees = degrees + self.noise.normal(0, 0.03, len(degrees))
        return [f"HEHDT,{each % 360:.2f},T" for each in degrees]

    def times(self, count):
        return pd.date_range(START, periods=count, freq="s")

    def write(self, name, *kinds):
        """Write a file with one sentence of each kind a second. An empty one is left out."""
        times = self.times(len(kinds[0])).strftime("%Y-%m-%dT%H:%M:%SZ")
        rows = zip(times, *kinds, strict=True)
        lines = (f"{t} ${each}*{checksum(each)}\n" for t, *row in rows for each in row if each)
        (self.folder / name).write_text("".join(lines), encoding="ascii")
        return self.folder / name

    def table(self, name, metres, **columns):
        latitude, longitude = self.degrees(metres)
        rows = {"time": self.times(len(metres)), "latitude": latitude, "longitude": longitude}
        pd.DataFrame(rows | columns).to_csv(self.folder / name, index=False)
        return self.folder / name


@pytest.fixture
def ship(tmp_path):
    return Ship(tmp_path)


@pytest.fixture
def imported(tmp_path):
    import dpsim

    def run(*files, **options):
        return dpsim.import_log(files, tmp_path / "ship.zarr", overwrite=True, **options)

    return run
