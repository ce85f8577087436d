import json
import shutil

import numpy as np
import pytest
import xarray as xr

import dpsim
from weather_data import InputError, Weather, bundled
from weather_data.clock import DAY

STORM = Weather(bundled().sel(time=slice("2009-12-17", "2009-12-18")))
SETTINGS = {"weather": STORM, "days": 0.5, "scenario": "faults"}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return dpsim.simulate(tmp_path_factory.mktemp("damage") / "log", **SETTINGS).path


@pytest.fixture
def path(original, tmp_path):
    return shutil.copytree(original, tmp_path / "log")


def read_everything(path):
    log = dpsim.open_log(path)
    for points in (10, 100):
        log.envelope("drift", log.start, log.stop, points)
    return log.read(log.start, log.stop), log.events, log.weather


def flip(file, share):
    data = bytearray(file.read_bytes())
    data[int(share * (len(data) - 1))] ^= 1
    file.write_bytes(data)


HARMS = {
    "missing": lambda file: file.unlink(),
    "empty": lambda file: file.write_bytes(b""),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:-30]),
    "zeroed": lambda file: file.write_bytes(bytes(file.stat().st_size)),
    "flipped early": lambda file: flip(file, 0.01),
    "flipped last": lambda file: flip(file, 1),
}
FILES = [
    "drift/c.0",
    "minutes/drift/c.0.0",
    "hours/drift/c.0.0",
    "weather/wave_height/c.0",
    "weather/time/c.0",
    "events.json",
    "ledger.json",
    "zarr.json",
]


@pytest.mark.parametrize("key", FILES)
def test_damage_is_an_error_and_never_a_value(path, key):
    whole = (path / key).read_bytes()
    for harm in HARMS.values():
        (path / key).write_bytes(whole)
        harm(path / key)
        with pytest.raises(InputError, match=r"is damaged at|is not a dpwatch log"):
            read_everything(path)
    (path / key).write_bytes(whole)
    read_everything(path)


@pytest.mark.parametrize("key", ["drift/c.0", "time/c.0", "weather/time/c.0", *FILES[-2:]])
def test_the_same_command_repairs_damage(path, original, contents, key):
    flip(path / key, 0.01)
    dpsim.simulate(path, **SETTINGS)
    assert contents(path) == contents(original)


def test_other_readers_get_nan_or_an_error_too(path):
    (path / "drift/c.0").unlink()
    flip(path / "north/c.0", 0.1)
    opened = xr.open_zarr(path, create_default_indexes=False)

    assert np.isnan(opened["drift"]).sum().values == DAY // 2
    with pytest.raises(ValueError, match="checksum"):
        opened["north"].load()


def test_a_newer_log_asks_for_a_newer_program(path):
    header = json.loads((path / "zarr.json").read_bytes())
    header["attributes"]["format_version"] = 99
    (path / "zarr.json").write_bytes(json.dumps(header).encode())
    with pytest.raises(InputError, match=r"version 99.*Upgrade"):
        dpsim.open_log(path)


@pytest.mark.filterwarnings("ignore:Consolidated metadata")
def test_what_is_no_log_is_called_so(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "empty").mkdir()
    xr.Dataset({"drift": ("time", [1.0])}).to_zarr(tmp_path / "foreign")

    for name in ("file", "empty", "foreign"):
        with pytest.raises(InputError, match="is not a dpwatch log"):
            dpsim.open_log(tmp_path / name)
    with pytest.raises(InputError, match="does not exist"):
        dpsim.open_log(tmp_path / "absent")
