import pytest

import agent
import dpsim
from weather_data import Weather


@pytest.fixture(scope="session")
def day_log(tmp_path_factory):
    """One day of weather that the bundled model was trained on. Only read it."""
    (start, _), *_ = agent.Advisor.load().trained_on_weather(Weather.bundled().digest)
    return dpsim.simulate(tmp_path_factory.mktemp("day") / "log", start=start, days=1, seed=99)


@pytest.fixture(scope="session")
def day_dataset(day_log):
    """The dataset of `day_log`. Only read it."""
    return agent.build_dataset(day_log, day_log.path.with_name("dataset"))


@pytest.fixture
def skip_drawing(monkeypatch):
    """Once this is called, a report's figures are made but not drawn, which is the slow part."""
    return lambda: monkeypatch.setattr("ui.report.page._image", lambda *_: "")
