"""The expected values come from splitting the files' lines by plain means, at the antenna."""

import numpy as np
import pytest

from dpsim.log.channels import SensorState, has_bits
from dpsim.nmea.lines import checksum
from weather_data.clock import SECOND


@pytest.mark.parametrize(
    "folder, fixes, stations",
    [
        ("armstrong", "727 fixes (GGA) from 2024-05-28 20:00:00 to 20:12:06, about 41.5240166", 1),
        (
            "gunnerus-quay",
            "300 fixes (GGA) from 2022-09-16 14:49:56 to 14:54:55, about 63.438401",
            1,
        ),
        ("palmer", "625 fixes (GGA) from 2014-08-01 00:00:00 to 00:10:24, about -22.0123631", 0),
        (
            "sarmiento",
            "11,090 fixes from 2021-03-12 21:57:41 to 2021-03-13 01:51:59, about -47.0139",
            1,
        ),
        ("seaspan", "1,800 fixes (RMC) from 2023-10-06 20:59:58 to 21:59:56, about 49.3120469", 1),
        ("sikuliaq", "713 fixes (GGA) from 2018-12-06 00:00:01 to 00:11:53, about 48.1999058", 0),
    ],
)
def test_each_ship_gives_her_known_fixes(real_ships, imported, folder, fixes, stations):
    log = imported(*sorted((real_ships / folder).iterdir()))
    assert any(fixes in note for note in log.notes)
    assert len(log.stations) == stations


def states(log):
    names = [name for name in log.channels if name.endswith("_state")]
    return np.array([*log.read(log.start + 4, log.start + 725 * SECOND, names).values()])


def test_armstrongs_healthy_sensors_raise_no_alert_and_sit_where_they_do(real_ships, imported):
    log = imported(*sorted((real_ships / "armstrong").iterdir()))
    assert states(log).shape[0] == 8 and (states(log) == SensorState.SELECTED).all()
    cnav, dps, _, seapath = (complex(each.x, each.y) for each in log.vessel.references)
    assert [cnav - seapath, dps - seapath] == pytest.approx(
        [-8.98 - 7.09j, -12.37 + 5.62j], abs=0.3
    )


@pytest.mark.parametrize("name", ["CNAV_X1", "DPS_112"])
def test_a_creep_added_to_one_of_armstrongs_receivers_is_caught(
    real_ships, imported, tmp_path, name
):
    files, lines, count = sorted((real_ships / "armstrong").iterdir()), [], 0
    index = [file.suffix for file in files].index(f".{name}")
    for line in files[index].read_text().splitlines():
        if "GGA" in line:
            prefix, fields = line.split("$")[0], line.split("$")[1][:-3].split(",")
            metres = max((count := count + 1) - 360, 0) / 60
            fields[2] = f"{float(fields[2]) + metres / 1851:.6f}"
            lines.append(f"{prefix}${','.join(fields)}*{checksum(','.join(fields))}")
    files[index] = tmp_path / name
    files[index].write_text("\n".join(lines))
    alert = has_bits(states(imported(*files)), SensorState.DISPUTED).any(axis=0).argmax() / SECOND
    assert 360 < alert < 360 + 150  # before it reaches 2.5 m
