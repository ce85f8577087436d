import hashlib

import pytest

from dpsim import Run, Scenario, Setup, load_vessel
from weather_data import Weather
from weather_data.clock import HOUR


@pytest.fixture(scope="session")
def steady_run():
    """A run in steady weather, heading north unless told, with its lead-in behind it."""

    def start(*events, vessel=None, heading=0, seed=0, substeps=1, scenario=None, **weather):
        weather = Weather.steady(**weather)
        plan = (
            {"mode": "fixed", "heading": heading}
            if heading is not None
            else {"mode": "weathervane"}
        )
        scenario = Scenario(**{"heading": plan, "events": events} | (scenario or {}))
        setup = Setup(vessel or load_vessel(), weather, scenario, seed, weather.start)
        run = Run(setup, weather.start - HOUR, substeps)
        run.advance(HOUR)
        return run

    return start


@pytest.fixture
def contents():
    """A hash of every file in a folder, to compare logs byte for byte."""
    return lambda folder: {
        file.relative_to(folder).as_posix(): hashlib.sha1(file.read_bytes()).hexdigest()
        for file in folder.rglob("*")
        if file.is_file()
    }
