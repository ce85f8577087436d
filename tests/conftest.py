import gc
import os
import socket
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from weather_data.cache import cache_folder

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Compiled code stays in the user's cache, or every run of the tests would compile it again.
os.environ.setdefault("NUMBA_CACHE_DIR", str(cache_folder()))


def pytest_collection_finish():
    gc.freeze()  # The collector need not search the imported libraries again and again.


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Start with an empty cache of results, so that no test takes up an earlier run's work."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def dpwatch(monkeypatch, capsys):
    """Run the command line in this process: dpwatch("moe", path) gives code, out and err."""
    from ui.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["dpwatch", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        if isinstance(stop.value.code, str):
            return Outcome(1, out, err + stop.value.code)
        return Outcome(stop.value.code or 0, out, err)

    return run


@pytest.fixture
def free_port():
    """A port on 127.0.0.1 that nothing has taken."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def beside_the_checkout(name):
    """A folder of other people's files, which are not ours to ship. Without it, skip the test."""
    folder = Path(__file__).parents[2] / "shared" / name
    if not folder.is_dir():
        pytest.skip(f"the real files of {name} are not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def real_weather():
    return beside_the_checkout("weather")


@pytest.fixture(scope="session")
def real_ships():
    return beside_the_checkout("ships")


@pytest.fixture(scope="session")
def small_log(tmp_path_factory):
    """Nine real days, so two segments, around the bundled weather's worst storm. Only read it."""
    import dpsim

    return dpsim.simulate(tmp_path_factory.mktemp("log") / "small.zarr", start="2009-12-12", days=9)


@pytest.fixture(scope="session")
def small_dataset(small_log, tmp_path_factory):
    """The dataset of `small_log`. Only read it."""
    import agent

    return agent.build_dataset(small_log, tmp_path_factory.mktemp("dataset") / "small")


@pytest.fixture(scope="session")
def as_real_ship(tmp_path_factory):
    """Store some hours of a simulated source as a real ship's log, with the channels `kept`.

    Those are prefixes of names. `edit` may change the samples, and `spans` are in minutes.
    """
    import numpy as np

    import dpsim
    from dpsim.log.header import make_header
    from dpsim.log.writer import write_log
    from weather_data.clock import HOUR, MINUTE

    def store(source, hours, kept=("gps",), *, after=0, described=False, edit=None, spans=None):
        start = source.start + after * HOUR
        stop = start + round(hours * HOUR)
        names = [n for n, c in source.channels.items() if n.startswith(kept) and not c["truth"]]
        samples = source.read(start, stop, names) | {"status": np.zeros(stop - start)}
        if edit:
            edit(samples)
        vessel = source.vessel.model_copy(update={} if described else {"estimated": ("all",)})
        ship, path = (
            dpsim.Recording(vessel, start, samples),
            tmp_path_factory.mktemp("ship") / "log",
        )
        header = make_header(vessel, start, stop, ship.channels, {"samples": str(path)})
        if spans:
            header["spans"] = [[start + round(n * MINUTE) for n in span] for span in spans]
        write_log(path, header, ship._pieces)
        return dpsim.open_log(path)

    return store


@pytest.fixture(scope="session")
def every_event():
    """The fields of an event of each kind, by kind."""
    from dpsim.scenario import EVENTS

    needed = {
        "setpoint": {"north": 20, "east": -10},
        "thruster_stop": {"thruster": 3},
        "thruster_start": {"thruster": 3},
        "sensor_deselect": {"sensor": "GNSS 1"},
        "sensor_reselect": {"sensor": "GNSS 1"},
    }
    return {kind: {"kind": kind} | needed.get(kind, {}) for kind in EVENTS}


@pytest.fixture(scope="session")
def frequent_events(every_event):
    """Events of every kind that come `per_day`, or after an hour if they cannot come at random."""
    return lambda per_day, duration: [
        fields
        | {"duration": duration}
        | ({"after": 60} if kind == "setpoint" else {"per_day": per_day})
        for kind, fields in every_event.items()
    ]
