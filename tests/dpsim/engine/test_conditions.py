"""Each fault, as the bridge and the truth show it. All begin after 10 minutes.

The vessel has one of each sensor, so that no vote hides a fault.
"""

import numpy as np
import pytest

from dpsim import load_vessel
from dpsim.log.channels import Status
from weather_data.clock import HOUR, MINUTE, SECOND

BEGIN = 10 * MINUTE


@pytest.fixture
def struck(steady_run):
    def run(kind, duration=10, vessel="paper", **fields):
        event = dict(kind=kind, after=10, duration=duration, **fields)
        weather = {"wind_speed": 9, "wind_direction": 60, "wave_height": 0.8, "wave_period": 6}
        samples = steady_run(event, vessel=load_vessel(vessel), **weather).advance(HOUR)
        assert np.flatnonzero(samples["faults"] + samples["more_faults"]).tolist() == list(
            range(BEGIN, BEGIN + duration * MINUTE)
        )
        return {name: values[BEGIN:] for name, values in samples.items()}

    return run


def minutes(first, last):
    return slice(round(first * MINUTE), round(last * MINUTE))


def flagged(samples, bit):
    return samples["status"].astype(int) & bit > 0


def test_a_squall_raises_and_turns_the_wind_and_passes(struck):
    samples = struck("squall", 20, wind=12, veer=40, rise=2)
    assert samples["wind_speed"][minutes(1.5, 3.5)].mean() == pytest.approx(21, rel=0.15)
    assert samples["wind_direction"][minutes(1.5, 3.5)].mean() == pytest.approx(100, abs=8)
    assert samples["wind_speed"][minutes(20, 50)].mean() == pytest.approx(9, rel=0.1)


def test_a_weather_change_ramps_there_and_back(struck):
    height = struck("weather", 20, wave_height=2, ramp=4)["wave_height"]
    assert height[[0, 2 * MINUTE, 4 * MINUTE, 22 * MINUTE, 24 * MINUTE]] == pytest.approx(
        [0.8, 1.4, 2, 1.4, 0.8]
    )


def test_a_lost_thruster_is_noticed_and_its_neighbour_takes_over(struck):
    samples = struck("thruster_loss", thruster="forward tunnel")
    assert samples["thrusters_lost"][[3 * SECOND, 4 * SECOND, 10 * MINUTE]].tolist() == [0, 4, 0]
    assert not samples["thruster_3_feedback"][minutes(1, 10)].any()
    working = samples["thruster_4_feedback"]
    both = working + samples["thruster_3_feedback"]
    assert working[minutes(1, 10)].mean() == pytest.approx(both[minutes(15, 45)].mean(), rel=0.25)
    assert samples["drift"].max() < 3


def test_a_switchboard_takes_its_thrusters_and_its_power_with_it(struck):
    samples = struck("thruster_loss", switchboard="port")
    assert (samples["thrusters_lost"][MINUTE], samples["power_limit"][MINUTE]) == (
        0b0101,
        0.9 * 675,
    )


def test_wear_shows_only_as_more_thrust_for_the_same_weather(struck):
    worn, new = (struck("thruster_wear", 45, thruster="all", loss=loss) for loss in (0.3, 0))
    bow = [each["thruster_3_feedback"] + each["thruster_4_feedback"] for each in (worn, new)]
    ratio = bow[0][minutes(5, 45)].mean() / bow[1][minutes(5, 45)].mean()
    assert ratio == pytest.approx(1 / 0.7, rel=0.03)
    assert not worn["thrusters_lost"].any()


def test_a_runaway_ignores_its_order_and_drives_the_vessel_off(struck):
    samples = struck("thruster_runaway", 2, thruster=1)
    assert samples["thruster_1_feedback"][15 * SECOND] > 99
    assert samples["drift"].max() > 5


def test_power_stays_under_its_limit(struck):
    samples = struck("power_limit", share=0.02)
    assert samples["power"][minutes(0.3, 10)].max() < 24.5 < samples["power"][minutes(10, 50)].max()


def test_a_short_gps_jump_is_rejected_and_a_lasting_one_is_followed(struck):
    samples = struck("gps_jump", distance=8, direction=90)
    assert flagged(samples, Status.GPS_REJECTED)[2 * SECOND : 19 * SECOND].all()
    assert samples["drift"][: 20 * SECOND].max() < 1.5
    assert samples["east"][minutes(5, 10)].mean() == pytest.approx(-8, abs=0.6)


def test_gps_drift_carries_the_vessel_away_unseen(struck):
    samples = struck("gps_drift", rate=1, direction=0)
    assert samples["north"][minutes(8, 10)].mean() == pytest.approx(-9, abs=0.6)
    assert np.abs(samples["gps_north"][minutes(0, 10)]).max() < 1.5


@pytest.mark.parametrize(
    ("kind", "bit"), [("gps_freeze", Status.GPS_REJECTED), ("gps_dropout", Status.GPS_DROPOUT)]
)
def test_dead_reckoning_bridges_a_minute_without_a_position(struck, kind, bit):
    samples = struck(kind, 1)
    assert np.ptp(samples["gps_north"][:MINUTE]) == 0
    assert flagged(samples, bit)[4 * SECOND : MINUTE].all()
    assert not flagged(samples, bit)[MINUTE + 3 * SECOND :].any()
    assert samples["drift"].max() < 5


def test_a_gyro_offset_turns_the_vessel(struck):
    samples = struck("gyro", offset=-10)
    assert samples["heading"][minutes(5, 10)].mean() == pytest.approx(10, abs=0.5)


def test_sensors_freeze_and_read_low(struck):
    assert np.ptp(struck("gyro", 1, frozen=True)["gyro_heading"][:MINUTE]) == 0
    assert np.ptp(struck("wind_sensor", frozen=True)["anemometer_speed"][minutes(0, 10)]) == 0
    samples = struck("wind_sensor", scale=0.3)
    ratio = samples["anemometer_speed"] / samples["wind_speed"]
    assert ratio[minutes(0, 10)].mean() == pytest.approx(0.3, abs=0.01)


def test_the_wave_sensor_and_the_current_meter_read_wrong(struck, steady_run):
    assert struck("wave_sensor")["measured_wave_height"][minutes(1, 10)].mean() == pytest.approx(
        0.4, rel=0.15
    )
    assert np.ptp(struck("wave_sensor", frozen=True)["measured_wave_period"][minutes(0, 10)]) == 0
    event = {"kind": "current_sensor", "scale": 0.5, "offset": 90}
    samples = steady_run(event, current_speed=0.6, current_direction=20).advance(HOUR)
    assert samples["measured_current_speed"].mean() == pytest.approx(0.3, abs=0.01)
    assert samples["measured_current_direction"].mean() == pytest.approx(110, abs=1)


def test_a_reversed_thruster_drives_the_vessel_off_while_its_feedback_follows(struck):
    samples = struck("thruster_reversed", thruster="all")
    assert samples["drift"][minutes(0, 3)].max() > 20
    assert np.abs(samples["thruster_1_order"] - samples["thruster_1_feedback"]).max() < 16


def test_a_surge_adds_its_current_as_a_vector(steady_run):
    event = {"kind": "current_surge", "after": 0, "speed": 0.8, "direction": 90, "rise": 2}
    samples = steady_run(event, current_speed=0.6, current_direction=0).advance(HOUR)
    assert samples["current_speed"][[0, 2 * MINUTE, 11 * MINUTE]] == pytest.approx([0.6, 1, 0.6])
    assert samples["current_direction"][2 * MINUTE] == pytest.approx(53.13, abs=0.01)


def test_a_wrong_target_displaces_the_first_reference_that_is_no_gnss(struck):
    samples = struck("wrong_target", vessel="default", direction=90)
    apart = samples["reference_3_east"] - samples["reference_1_east"]
    assert apart[minutes(1, 10)].mean() == pytest.approx(4.5, abs=0.5)


def test_squalls_that_overlap_add_up(steady_run):
    squall = {"kind": "squall", "after": 0, "wind": 12}
    none, one, two = (
        steady_run(*[squall] * count, wind_speed=7.5).advance(10 * MINUTE)["wind_speed"]
        for count in range(3)
    )
    np.testing.assert_allclose(two - one, one - none, atol=1e-4)


def test_a_sensor_that_is_frozen_from_the_outset_holds_a_real_reading(steady_run):
    run = steady_run({"kind": "wind_sensor", "frozen": True}, wind_speed=8)
    seen = run.advance(MINUTE)
    reading = seen["anemometer_1_speed"]
    np.testing.assert_array_equal(seen["anemometer_speed"], seen["anemometer_2_speed"])
    assert np.ptp(reading) == 0
    assert reading[0] == pytest.approx(8, abs=2.5)
