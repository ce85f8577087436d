import numpy as np
import pytest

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
    seen = steady_run(heading=180, **weather).advance(3 * DAY)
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
