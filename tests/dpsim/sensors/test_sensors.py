import numpy as np
import pytest

from dpsim import load_vessel
from weather_data.clock import DAY, MINUTE


@pytest.fixture(scope="module")
def errors(steady_run):
    weather = {
        "wind_speed": 8,
        "wind_direction": 200,
        "wave_height": 1,
        "current_speed": 0.4,
        "current_direction": 20,
    }
    seen = steady_run(heading=180, vessel=load_vessel("paper"), **weather).advance(3 * DAY)
    return {
        "gps_north": seen["gps_north"] - seen["north"],
        "gps_east": seen["gps_east"] - seen["east"],
        "gyro": seen["gyro_heading"] - seen["heading"],
        "roll": seen["mru_roll"] - seen["roll"],
        "pitch": seen["mru_pitch"] - seen["pitch"],
        "wind_speed": seen["anemometer_speed"] - seen["wind_speed"],
        "current_speed": seen["measured_current_speed"] - 0.4,
        "current_direction": seen["measured_current_direction"] - 20,
        "depth": seen["measured_depth"] - 50,
        "wave_height": seen["measured_wave_height"] - 1,
        "wave_period": seen["measured_wave_period"] / 8 - 1,
        "wave_direction": seen["measured_wave_direction"] - 200,
    }


def test_each_sensor_has_its_stated_noise_and_no_bias(errors):
    gps = np.hypot(0.2, 0.08)
    stated = [gps, gps, 0.1, 0.03, 0.03, 0.3, 0.01, 2, 0.1, 0.05, 0.05, 10]
    for (name, error), deviation in zip(errors.items(), stated, strict=True):
        assert error.std() == pytest.approx(deviation, rel=0.1), name
        assert abs(error.mean()) < 0.2 * deviation, name


def test_sensors_err_independently(errors):
    correlation = np.corrcoef(list(errors.values()))
    assert np.abs(correlation - np.eye(len(errors))).max() < 0.12


def test_gps_error_is_correlated_over_two_minutes(errors):
    error = errors["gps_north"]
    covariance = np.mean(error[2 * MINUTE :] * error[: -2 * MINUTE])
    assert covariance == pytest.approx(0.2**2 / np.e, rel=0.15)


@pytest.mark.parametrize(("depth", "size"), [(20, 0.4), (300, 3)])
def test_each_redundant_sensor_has_its_own_rate_bias_and_noise(steady_run, depth, size):
    seen = steady_run(heading=90, wind_speed=8, wind_direction=90, depth=depth).advance(3 * DAY)
    fixes = slice(0, None, 4)  # when every sensor reads
    stated = {  # the true channel, the bias and the standard deviation
        "reference_1_north": ("north", 0.05, 0.2),
        "reference_2_east": ("east", 0.05, 0.2),
        "reference_3_north": ("north", 0.1, size * np.hypot(0.25, 0.08)),
        "gyro_1_heading": ("heading", 0, 0.03),
        "gyro_2_heading": ("heading", 0.3, 0.03),
        "anemometer_1_speed": ("wind_speed", 0, 0.3),
        "anemometer_2_speed": ("wind_speed", 0, 0.3),
    }
    errors = [(seen[name] - seen[true])[fixes] for name, (true, _, _) in stated.items()]
    for error, (name, (_, bias, deviation)) in zip(errors, stated.items(), strict=True):
        assert error.mean() == pytest.approx(bias, abs=0.025), name
        assert error.std() == pytest.approx(deviation, rel=0.1), name
    assert np.abs(np.corrcoef(errors) - np.eye(len(errors))).max() < 0.12
    for name, share in (
        ("gyro_3_heading", 1),
        ("anemometer_1_speed", 0.5),
        ("reference_3_east", 0.25),
    ):
        assert np.mean(np.diff(seen[name]) != 0) == pytest.approx(share, abs=0.01), name


def test_a_sensors_noise_does_not_depend_on_the_other_sensors_on_board(steady_run):
    vessel = load_vessel()
    fewer = vessel.model_copy(
        update={"gyros": vessel.gyros[:2], "references": vessel.references[:1]}
    )
    runs = (steady_run(vessel=each, heading=90).advance(MINUTE) for each in (vessel, fewer))
    one, other = (seen["gyro_2_heading"] - seen["heading"] for seen in runs)
    np.testing.assert_allclose(one, other, atol=1e-4)
