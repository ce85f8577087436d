import numpy as np
import pytest

import dpsim
from agent import Advisor, Verdict
from agent.bridge.findings import Guard
from agent.fleet.vessels import random_vessel
from dpsim.capability.sizing import Particulars, estimate_vessel
from weather_data.clock import MINUTE

BARE = ["gps_north", "gps_east", "gyro_heading"]
GALE = {"wind_speed": 20, "wave_height": 4.5, "wave_period": 10}


def test_it_knows_the_shipped_vessels_and_estimated_ones_but_no_tanker(bundled):
    assert all(bundled.knows(dpsim.load_vessel(name)) for name in ("default", "supply", "paper"))
    for length in 14, 25, 60, 120, 180:
        assert bundled.knows(estimate_vessel(Particulars(length=length)).vessel)
    reason = bundled.model.unfamiliar_vessel(estimate_vessel(Particulars(length=300)).vessel)
    assert "length is 300 m, far outside" in reason


@pytest.mark.parametrize("length", [22, 130])
def test_a_new_vessel_gets_leave_in_a_breeze_and_not_in_a_gale(bundled, on_station, length):
    vessel = random_vessel(np.random.default_rng(1), "New", length)
    breeze, gale = on_station(vessel=vessel, wave_height=0.5), on_station(vessel=vessel, **GALE)
    assert bundled.advise(breeze, breeze.stop - 1).verdict is Verdict.MAY_LEAVE
    assert bundled.timeline(gale)["risk"][-1] > 0.05


def test_position_and_heading_give_a_forecast_unless_one_is_missing_now(bundled, on_station):
    default = dpsim.load_vessel()
    thrusters = tuple(each.model_copy(update={"switchboard": None}) for each in default.thrusters)
    no_redundancy = default.model_copy(update={"thrusters": thrusters, "switchboards": {}})

    def latest(run, lost_for=0):
        samples = run.read(run.start, run.stop, BARE)
        samples["gyro_heading"][run.stop - run.start - lost_for :] = np.nan
        source = dpsim.Recording(no_redundancy, run.start, samples, simulated=True)
        return Advisor(bundled.model, trust_position=True).advise(source, source.stop - 1)

    breeze, swell = on_station(), on_station(wave_height=4, wave_period=12)
    assert latest(breeze).verdict is Verdict.MAY_LEAVE
    assert latest(swell).risk > bundled.risk
    blind = latest(breeze, lost_for=MINUTE)
    assert blind.verdict is not Verdict.MAY_LEAVE and Guard.MISSING in blind.guards
