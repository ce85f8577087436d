import numpy as np
import pytest

from weather_data.reading.names import PEAK_RATIO, meaning_of
from weather_data.reading.units import converter


@pytest.mark.parametrize(
    ("label", "quantity", "details"),
    [
        ("Wind Speed (kts)", "wind_speed", {"unit": "knots"}),
        ("wind_speed_m_s", "wind_speed", {"unit": "m/s", "level": None}),
        ("Mean wind speed at 25 m [km/h]", "wind_speed", {"unit": "km/h", "level": 25}),
        ("WindSpeed10m", "wind_speed", {"level": 10}),
        ("wind_speed_10m_ms", "wind_speed", {"level": 10, "unit": "m/s"}),
        ("Wind speed (10 min mean, m s\u207b\u00b9)", "wind_speed", {"unit": "m/s", "level": None}),
        ("wind speed in knots", "wind_speed", {"unit": "knots"}),
        ("Wind speed, knots", "wind_speed", {"unit": "knots"}),
        ("Wind speed avg 10min (kn)", "wind_speed", {"unit": "knots"}),
        ("WSPD2", "wind_speed", {"level": None}),
        ("Wind (furlongs)", "wind_speed", {"unit": "furlongs"}),
        ("Wind Dir (\u00b0T)", "wind_direction", {"unit": "degrees", "convention": None}),
        ("wind_from", "wind_direction", {"convention": "from"}),
        ("wind_dir_deg", "wind_direction", {"unit": "degrees"}),
        ("10 metre U wind component", "wind_u", {"level": 10}),
        ("Hm0 [cm]", "wave_height", {"unit": "cm"}),
        ("H1/3 (m)", "wave_height", {"unit": "m"}),
        ("Sig. Wave Ht (ft)", "wave_height", {"unit": "ft"}),
        ("Significant wave height Hs (m)", "wave_height", {"unit": "m"}),
        ("Hs_m", "wave_height", {"unit": "m"}),
        ("Wave period (Tz) [s]", "wave_period", {"kind": "tz"}),
        ("wave_period_tz", "wave_period", {"kind": "tz"}),
        ("Wave period (peak)", "wave_period", {"kind": "tp"}),
        ("Wave period (mean)", "wave_period", {"kind": "mean"}),
        ("Mean wave period (Tm02)", "wave_period", {"kind": "tz"}),
        ("Mean zero-crossing wave period", "wave_period", {"kind": "tz"}),
        ("Average wave period", "wave_period", {"kind": "mean"}),
        ("wave_peak_period (s)", "wave_period", {"kind": "tp"}),
        ("wave_period", "wave_period", {"kind": None}),
        ("Wave direction (going to)", "wave_direction", {"convention": "to"}),
        ("wave_dir_to_deg", "wave_direction", {"convention": "to"}),
        ("Wave dir (deg, 0 to 360)", "wave_direction", {"convention": None, "unit": "degrees"}),
        ("Wave direction (deg relative to north)", "wave_direction", {"convention": None}),
        ("Current direction (degrees from north)", "current_direction", {"convention": None}),
        ("Current direction (coming from)", "current_direction", {"convention": "from"}),
        ("Dominant (peak) wave direction (deg)", "wave_direction", {"unit": "degrees"}),
        ("MeanCurDirTo", "current_direction", {"convention": "to"}),
        ("Surface current speed (cm/s)", "current_speed", {"unit": "cm/s"}),
        ("Water depth (m)", "depth", {"unit": "m"}),
    ],
)
def test_a_name_gives_its_quantity_and_what_else_it_says(label, quantity, details):
    meaning = meaning_of(label)
    assert meaning.quantity == quantity
    assert {key: getattr(meaning, key) for key in details} == details


@pytest.mark.parametrize(
    "label",
    [
        *["wind_gust", "Wind speed (max)", "wind_speed_max", "wind_speed_std", "Wind chill"],
        *["Hmax", "max wave height", "wind_wave_height", "swell_wave_height", "Hs (swell)"],
        *["hs_sea", "tp_swell", "wind_wave_direction", "wave_height_qc", "sea_surface_height"],
        *[
            "direction",
            "speed",
            "Wind speed (relative)",
            "x_wind_10m",
            "d2m",
            "wave_direction_spread",
        ],
    ],
)
def test_a_name_for_something_else_is_not_taken(label):
    assert meaning_of(label) is None


@pytest.mark.parametrize(
    ("unit", "value", "speed"),
    [
        ("kt", 1, 0.514444),
        ("mp/h", 1, 0.44704),
        ("km h-1", 36, 10),
        ("m s**-1", 3, 3),
        ("Bft", 9, 22.572),
    ],
)
def test_speeds_come_to_metres_a_second(unit, value, speed):
    assert converter("wind_speed", unit)(np.array([value])) == pytest.approx(speed, rel=1e-5)


def test_period_ratios_are_those_of_the_pierson_moskowitz_spectrum():
    frequency = np.linspace(0.2, 200, 400_000)  # over the peak's
    density = frequency**-5 * np.exp(-1.25 * frequency**-4)
    moment = {n: (density * frequency**n).sum() for n in (-1, 0, 1, 2)}
    assert PEAK_RATIO["tz"] == pytest.approx(np.sqrt(moment[2] / moment[0]), rel=0.003)
    assert PEAK_RATIO["tm01"] == pytest.approx(moment[1] / moment[0], rel=0.001)
    assert PEAK_RATIO["te"] == pytest.approx(moment[0] / moment[-1], rel=0.001)
