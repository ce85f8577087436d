import pytest

import agent
import dpsim
from dpsim.scenario import HeadingPlan, Scenario
from dpsim.simulation import prepare
from weather_data import Weather
from weather_data.clock import HOUR, MINUTE

BREEZE = {"wind_speed": 8, "wave_height": 0.9, "wave_period": 5, "current_speed": 0.2}


@pytest.fixture(scope="session")
def bundled():
    return agent.Advisor.load()


@pytest.fixture(scope="session")
def on_station():
    """A live run that has held north for 80 minutes, by default in a breeze 60 degrees off."""

    def start(minutes=80, vessel=None, events=(), **weather):
        directions = {"wind_direction": 60, "wave_direction": 60, "current_direction": 200}
        setup = prepare(
            weather=Weather.steady(**(BREEZE | directions | weather), days=1),
            vessel=vessel,
            scenario=Scenario(heading=HeadingPlan(mode="fixed", heading=0), events=events),
        )
        run = dpsim.LiveRun(setup, history=minutes * MINUTE + 2 * HOUR)
        run.advance(minutes * MINUTE + 1)
        return run

    return start


@pytest.fixture(scope="session")
def doctored():
    """A source whose channels have passed through `edit(name, ticks, values)`."""
    import numpy as np

    class Doctored:
        def __init__(self, source, edit):
            self.source, self.edit = source, edit

        def __getattr__(self, name):
            return getattr(self.source, name)

        def read(self, start, stop, names=None):
            samples, ticks = self.source.read(start, stop, names), np.arange(start, stop)
            return {n: self.edit(n, ticks, v).astype(np.float32) for n, v in samples.items()}

    return Doctored
