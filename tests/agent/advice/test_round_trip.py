"""A simulated vessel that is sent through NMEA keeps her risk. See benchmarks/round_trip.py."""

import numpy as np
import pytest

import agent
import dpsim
from benchmarks.round_trip import CUTS, agreement, risks, through_nmea
from dpsim.scenario import Scenario


@pytest.fixture(scope="module")
def lively(tmp_path_factory):
    """Three hours in which she is often near the watch circle."""
    path = tmp_path_factory.mktemp("lively") / "log"
    return dpsim.simulate(path, start="2009-10-03T06:00", days=0.125, workers=1)


@pytest.mark.parametrize("cut", CUTS)
def test_the_import_has_the_risk_of_the_log(lively, tmp_path, cut):
    advisor, sides = agent.Advisor.load(), through_nmea(lively, tmp_path, *CUTS[cut])
    own, sent = (risks(advisor, each, lively) for each in sides)
    assert np.nanmedian(own) > 0.1 and agreement(own[1:], own[:-1]) < 0.6
    assert agreement(own, sent) >= 0.99
    drifts = [each.read(lively.start, lively.stop, ["gps_drift"])["gps_drift"] for each in sides]
    assert np.quantile(np.abs(np.subtract(*drifts)), 0.99) < 0.02


def test_an_abandoned_job_stays_off_station_for_as_long(tmp_path):
    runaway = {"kind": "thruster_runaway", "after": 10, "duration": 1, "thruster": "all"}
    scenario = Scenario.model_validate({"events": [runaway], "way_back": "simulated"})
    log = dpsim.simulate(tmp_path / "log", scenario=scenario, start="2009-06-01", days=0.05)
    _, ship = through_nmea(log, tmp_path, *CUTS["navigation"])
    assert ship.abandonments[0][1] == log.abandonments[0][1]
    assert ship.stations[0].ending == "unexplained"
