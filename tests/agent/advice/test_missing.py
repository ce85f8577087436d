"""A reading may be absent or NaN. That never gives "may leave", a calm value or an exception."""

import numpy as np
import pytest

import dpsim
from agent import Advisor, Verdict, features
from agent.bridge.findings import Guard
from agent.replay.outcome import Drift, outcome
from agent.replay.timeline import AdviceTimeline
from dpsim.log.channels import ORDER_CHANNELS, channels, sensor_channels
from weather_data.clock import MINUTE, SECOND

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

BRIDGE = [name for name, each in channels(dpsim.load_vessel()).items() if not each["truth"]]
EACH_SENSOR = sensor_channels(dpsim.load_vessel())
NEEDED = [name for name in BRIDGE if name not in ("measured_depth", *EACH_SENSOR, *ORDER_CHANNELS)]


@pytest.fixture(scope="module")
def record(on_station):
    """Two quiet hours as a ship would record them, without `absent` and with NaN in `gap`."""
    run = on_station(120)
    names = [name for name, each in run.channels.items() if not each["truth"]]

    def make(absent=(), lost=(), gap=slice(0)):
        samples = run.read(run.start, run.stop, [name for name in names if name not in absent])
        for name in lost:
            samples[name][gap] = np.nan
        return dpsim.Recording(run.vessel, run.start, samples, simulated=True)

    return make


def test_a_recording_without_truth_or_depth_gets_the_advice_of_its_run(bundled, record, on_station):
    run, recorded = on_station(120), record(absent=["measured_depth"])
    assert bundled.advise(recorded, run.stop - 1) == bundled.advise(run, run.stop - 1)
    assert bundled.advise(recorded, run.stop - 1).may_leave


@pytest.mark.parametrize("name", NEEDED)
def test_45_seconds_without_a_needed_reading_recall_the_operator(bundled, record, name):
    began = 90 * MINUTE + 7 * SECOND
    recorded = record(lost=[name], gap=slice(began, began + 45 * SECOND))
    watch, began = bundled.watch(recorded), recorded.start + began

    assert watch.advise(began - 1).may_leave
    for later in (0, 44 * SECOND, MINUTE):
        advice = watch.advise(began + later)
        assert (advice.verdict, advice.probabilities) == (Verdict.RETURN_NOW, None)
        assert Guard.MISSING in advice.guards and ": no reading." in advice.reason
    timeline = bundled.timeline(recorded, began, began + 10 * MINUTE)
    assert not timeline["may_leave"].any() and np.isnan(timeline["risk"][0])


def test_the_card_names_what_is_missing_and_leave_returns_after_a_short_gap(bundled, record):
    gap = slice(100 * MINUTE, 100 * MINUTE + 45 * SECOND)
    recorded = record(lost=["gps_north", "thruster_3_feedback"], gap=gap)
    reason = bundled.advise(recorded, recorded.start + gap.start).reason
    assert reason == "GNSS 1, GNSS 2, Acoustic, Forward tunnel: no reading."
    assert bundled.advise(recorded, recorded.stop - 1).may_leave


@pytest.mark.parametrize("name", NEEDED)
def test_an_absent_channel_gives_no_leave_and_no_feature_a_false_value(bundled, record, name):
    whole, partial = record(), record(absent=[name])
    advice = bundled.advise(partial, partial.stop - 1)
    assert advice.verdict in (Verdict.NO_ADVICE, Verdict.STAY)
    assert (advice.risk is None) == (Guard.MISSING in advice.guards)
    always_needed = name in ("gps_north", "gps_east", "gyro_heading")
    assert (": no reading." if always_needed else ": not recorded.") in advice.reason
    assert not bundled.timeline(partial)["may_leave"].any()

    expected, found = (features.minutes(s, s.stop - MINUTE, s.stop) for s in (whole, partial))
    for feature in features.NAMES:
        # Position and heading stand in for the DP system's own, which differ a little.
        like = "estimate" in name and feature in ("slow_drift_30", "wave_motion_30")
        like |= name == "heading_setpoint" and feature.endswith("off_bow")
        assert not abs(found[feature] - expected[feature]) > like * abs(expected[feature]) / 5, (
            feature
        )


@pytest.mark.parametrize("name", ["reference_3_state", "reference_3_uncertainty", "disagreement"])
def test_the_only_second_principle_confirms_nothing_without_its_vote(bundled, record, name):
    for recorded in record(absent=[name]), record(lost=[name], gap=slice(-MINUTE, None)):
        advice = bundled.advise(recorded, recorded.stop - 1)
        assert Guard.UNCONFIRMED in advice.guards and not advice.may_leave


@pytest.mark.parametrize("seed", range(6))
def test_live_and_batch_advice_agree_whatever_is_missing(bundled, record, seed):
    random = np.random.default_rng(seed)
    first = random.integers(40 * MINUTE, 100 * MINUTE)
    gap = slice(first, first + int(10 ** random.uniform(0, 3.6)))
    recorded = record(lost=random.choice(BRIDGE, 3), gap=gap)
    timeline, watch = bundled.timeline(recorded), bundled.watch(recorded)
    assert [watch.advise(tick).verdict for tick in timeline["tick"]] == list(timeline["verdict"])


def test_replay_judges_a_log_without_truth_by_its_measured_drift(bundled, record, tmp_path):
    recorded = record(lost=["gps_east"], gap=slice(100 * MINUTE, 100 * MINUTE + 9 * SECOND))
    log = recorded.save_log(tmp_path / "ship.zarr")
    tick = log.start + 80 * MINUTE
    measured = log.read(tick + 1, tick + 1 + 15 * MINUTE, "gps_drift")["gps_drift"]

    assert outcome(log, tick) == (measured.max(), 0)
    assert outcome(log, tick + 10 * MINUTE) is None  # a missing position is not a quiet one
    assert Drift(log).excursions == []
    card = AdviceTimeline(log, bundled).extend(tick).scorecard(log.start, log.stop)
    assert card.scored == 121 - 15 - 15 and card.free > 0


def test_position_and_heading_alone_give_a_risk_and_leave_only_if_trusted(bundled, record):
    whole = record()
    kept = ["gps_north", "gps_east", "gyro_heading"]
    bare = record(absent=[name for name in whole.channels if name not in kept])
    advice = bundled.advise(bare, bare.stop - 1)
    assert advice.verdict is Verdict.STAY and advice.risk < 0.02 and len(advice.cases) == 100
    assert ": not recorded." in advice.reason and not advice.unfamiliar

    trusting = Advisor(bundled.model, trust_position=True)
    assert "cannot be checked" in trusting.advise(bare, bare.stop - 1).reason
    thrusters = [each.model_copy(update={"switchboard": None}) for each in bare.vessel.thrusters]
    plain = bare.vessel.model_copy(update={"thrusters": tuple(thrusters), "switchboards": {}})
    samples = bare.read(bare.start, bare.stop)
    recorded = dpsim.Recording(plain, bare.start, samples, simulated=True)
    assert trusting.advise(recorded, bare.stop - 1).may_leave
