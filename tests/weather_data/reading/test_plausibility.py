"""Three weeks of the bundled weather, in units and periods that the file does not state."""

import numpy as np
import pytest

import weather_data
from weather_data import InputError


@pytest.fixture(scope="module")
def weeks():
    table = weather_data.bundled().sel(time=slice("2009-12-05", "2009-12-24")).to_dataframe()
    table = table[["wind_speed", "wind_direction", "wave_height", "wave_period"]]
    return table.set_axis(["wind_speed", "wind_direction", "wave_height", "period"], axis=1)


@pytest.mark.parametrize(
    ("name", "unit", "convert", "cause"),
    [
        ("wind_speed", "knots", lambda v: v * 3600 / 1852, "look like knots"),
        ("wind_speed", "Beaufort", lambda v: ((v / 0.836) ** (2 / 3)).round(), "like Beaufort"),
        ("wave_height", "ft", lambda v: v / 0.3048, "too steep"),
        ("wind_direction", "decadegrees", lambda v: (v / 10).round(), "tens of degrees"),
    ],
)
def test_an_unstated_foreign_unit_is_refused_until_it_is_stated(
    read, weeks, name, unit, convert, cause
):
    text = weeks.assign(**{name: convert(weeks[name])}).to_csv()
    with pytest.raises(InputError, match=f"{cause}.*--unit {name}="):
        read(text)
    values = read(text, units={name: unit})[name]
    assert float(values.median()) == pytest.approx(weeks[name].median(), rel=0.15)


def test_knots_are_seen_against_the_waves_of_another_file(read, weeks):
    wind = (weeks[["wind_speed"]] * 1.944).to_csv()
    with pytest.raises(InputError, match="look like knots"):
        read(wind, weeks[["wave_height"]].to_csv())


def test_each_month_of_the_bundled_weather_passes_without_units(read):
    table = weather_data.bundled().to_dataframe()[["wind_speed", "wave_height", "wave_period"]]
    for _, month in table.rename(columns={"wave_period": "period"}).resample("MS"):
        np.testing.assert_allclose(read(month.to_csv()).wave_period, month.period, atol=1e-6)


def test_a_period_too_short_for_a_peak_is_a_mean_period(read, weeks):
    short = weeks.assign(period=weeks.period / 1.405)
    records = read(short.to_csv())
    np.testing.assert_allclose(records.wave_period, 1.296 * short.period, atol=1e-5)
    assert records.attrs["provenance"]["wave_period"] == "derived"
    ours = short.rename(columns={"period": "wave_period"})
    for as_it_stands in read(short.to_csv(), period_kind="tp"), read(ours.to_csv()):
        np.testing.assert_allclose(as_it_stands.wave_period, short.period, atol=1e-5)
