import numpy as np
import pytest

from agent.bridge.signals import Bridge
from agent.watchkeeping.journal import Journal
from agent.watchkeeping.readings import Readings
from agent.watchkeeping.watchkeeper import Watchkeeper
from dpsim import load_vessel
from dpsim.log.channels import channels

VESSEL = load_vessel()


@pytest.fixture
def readings():
    """Make ten minutes of readings in which every channel is 0, unless it is given."""

    def make(tick=10_000, findings=(), **given):
        values = dict.fromkeys(channels(VESSEL), 0) | {"power_limit": 1000} | given
        samples = {name: np.zeros(1200, np.float32) + value for name, value in values.items()}
        return Readings(Bridge(VESSEL, samples, 1200), tick, {}, findings)

    return make


@pytest.fixture
def keeper():
    journal = Journal()
    yield Watchkeeper(journal)
    journal.close()
