import pytest

import dpsim
from dpsim.scenario import HeadingPlan, Scenario
from dpsim.scenario.events import GpsFreeze, HeadingChange, SensorDeselect, ThrusterRunaway
from weather_data import Weather


@pytest.fixture(scope="session")
def eventful(tmp_path_factory):
    """Eight hours of breeze, with two orders and two faults."""
    weather = Weather.steady(wind_speed=8, wave_height=0.9, wave_period=5, days=1)
    events = (
        HeadingChange(after=120.3, heading=40),
        ThrusterRunaway(after=240.5, duration=3, thruster="all"),
        GpsFreeze(after=360.2, duration=10, sensor="GNSS 1"),
        SensorDeselect(after=440.4, sensor="Acoustic"),
    )
    scenario = Scenario(heading=HeadingPlan(mode="fixed", heading=0), events=events)
    path = tmp_path_factory.mktemp("replay") / "eventful.zarr"
    return dpsim.simulate(path, weather=weather, scenario=scenario, days=1 / 3, workers=1)
