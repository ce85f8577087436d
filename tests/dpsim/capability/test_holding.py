"""The simulated vessel against its static envelope, which shares its loads and nothing else."""

import numpy as np
import pytest

from dpsim import load_vessel
from dpsim.capability import find_envelope, scale
from dpsim.capability.sizing import Particulars, estimate_vessel
from dpsim.log.channels import Status
from dpsim.scenario import ThrusterLoss
from weather_data.clock import HOUR

HEADING = 40
LAYOUTS = {
    "launch": {"length": 12},
    "one of each": {"length": 25, "azimuths": 1, "tunnels": 1},
    "no tunnel": {"length": 60, "tunnels": 0, "bow_azimuths": 1},
    "construction": {"length": 130, "azimuths": 3, "tunnels": 2, "bow_azimuths": 2},
    "drillship": {"length": 220, "azimuths": 4, "tunnels": 1, "bow_azimuths": 2},
}
VESSELS = {name: load_vessel(name) for name in ("default", "supply")} | {
    name: estimate_vessel(Particulars(**known)).vessel for name, known in LAYOUTS.items()
}


@pytest.fixture
def an_hour(steady_run):
    """An hour in the standard's weather from `direction` off the bow."""

    def simulate(vessel, direction, number, lost=()):
        return steady_run(
            *(ThrusterLoss(thruster=index + 1) for index in lost),
            vessel=vessel,
            heading=HEADING,
            wind_speed=scale.WIND_SPEED[number],
            wind_direction=HEADING + direction,
            wave_height=scale.WAVE_HEIGHT[number],
            wave_period=scale.WAVE_PERIOD[number],
            current_speed=scale.CURRENT_SPEED[number],
            current_direction=HEADING + direction + 180,
        ).advance(HOUR)

    return simulate


def off_station(samples):
    return (samples["status"].astype(int) & Status.OFF_STATION > 0).mean()


def assert_holds(samples, number):
    """The waves themselves carry a hull to and fro by up to Hs, which no DP system fights."""
    heading_error = (samples["heading"] - HEADING + 180) % 360 - 180
    assert off_station(samples) == 0
    assert np.quantile(samples["drift"], 0.95) < 1.5 + scale.WAVE_HEIGHT[number]
    assert np.quantile(np.abs(heading_error), 0.95) < 5


@pytest.mark.parametrize("direction", [0, 40, 90, 140, 180, 250, 330])
@pytest.mark.parametrize("name", VESSELS)
def test_the_vessel_holds_three_numbers_inside_its_envelope(an_hour, name, direction):
    number = find_envelope(VESSELS[name]).dp_number[direction // 10] - 3
    assert_holds(an_hour(VESSELS[name], direction, number), number)


@pytest.mark.parametrize("direction", [40, 90, 140, 250])
@pytest.mark.parametrize("name", VESSELS)
def test_the_vessel_is_off_station_two_numbers_outside_it(an_hour, name, direction):
    number = find_envelope(VESSELS[name]).dp_number[direction // 10] + 2
    assert off_station(an_hour(VESSELS[name], direction, number)) > 0.9


@pytest.mark.parametrize("direction", [90, 270])
def test_the_envelope_after_a_failure_is_as_true(an_hour, direction):
    vessel, lost = VESSELS["supply"], (0, 2)
    number = find_envelope(vessel, lost).dp_number[direction // 10]
    assert_holds(an_hour(vessel, direction, number - 3, lost), number - 3)
    assert off_station(an_hour(vessel, direction, number + 2, lost)) > 0.9


@pytest.mark.parametrize("seed", range(12))
def test_any_estimated_vessel_holds_within_five_metres_in_a_gentle_breeze_abeam(an_hour, seed):
    random = np.random.default_rng(seed)
    length = np.exp(random.uniform(np.log(10), np.log(400)))
    beam = 0.81 * length**0.7 * random.uniform(0.7, 1.3)
    known = Particulars(
        length=length,
        beam=beam,
        draught=beam / random.uniform(2.2, 5.5),
        azimuths=int(random.integers(1, 5)),
        tunnels=int(random.integers(1, 5)),
        bow_azimuths=int(random.integers(0, 3)),
    )
    samples = an_hour(estimate_vessel(known).vessel, 90, 3)
    assert_holds(samples, 3)
    assert samples["drift"].max() < 5
