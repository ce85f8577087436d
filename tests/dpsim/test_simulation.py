import numpy as np
import pytest
import xarray as xr

import dpsim
import weather_data
from dpsim import Scenario
from dpsim.log import seams
from dpsim.log.channels import Status
from dpsim.scenario import EVENTS, GpsDropout, ThrusterLoss
from dpsim.simulation import prepare
from weather_data import InputError, Weather, spans
from weather_data.clock import DAY, HOUR, MINUTE, to_tick

START = to_tick("2008-01-01")


def without_hours(*stretches, hours=60):
    records = weather_data.bundled().isel(time=slice(hours + 1))
    return records.drop_isel(time=[hour for stretch in stretches for hour in range(*stretch)])


def test_long_gaps_are_skipped_and_short_ones_bridged(tmp_path):
    log = dpsim.simulate(tmp_path, weather=without_hours((5, 7), (15, 40)))
    drift = log.read(log.start, log.stop, ["drift"])["drift"]

    assert log.skipped == [(START + 14 * HOUR, START + 40 * HOUR)]
    assert log.spans == [(START, START + 14 * HOUR), (START + 40 * HOUR, START + 60 * HOUR)]
    assert spans.where(np.isfinite(drift), START) == log.spans
    [(first, stop)] = log.bridged
    assert START + 4 * HOUR <= first < START + 5 * HOUR < START + 6 * HOUR < stop
    assert stop <= START + 7 * HOUR
    hours = log.envelope("drift", log.start, log.stop, 60)
    assert spans.where(np.isfinite(hours.maxima), START, HOUR) == log.spans
    theirs = xr.open_zarr(tmp_path)
    assert theirs.indexes["time"].is_monotonic_increasing
    np.testing.assert_allclose(theirs["drift"], drift, rtol=2e-7)


def test_a_gap_may_swallow_whole_segments(tmp_path):
    log = dpsim.simulate(tmp_path, weather=without_hours((3, 340), hours=343))
    assert log.complete and log.seams == {}
    assert spans.length(log.spans) == 5 * HOUR
    with pytest.raises(InputError, match="gap from before 2008-01-03 00:00:00 until 2008-01-15"):
        dpsim.simulate(tmp_path / "none", weather=log.weather, start="2008-01-03", days=1)


def test_records_with_numpy_attributes_are_embedded(tmp_path):
    records = weather_data.bundled().isel(time=slice(3))
    records = records.assign_attrs(anemometer_height=np.int32(5), box=np.arange(2))
    log = dpsim.simulate(tmp_path, weather=records)
    assert log.weather.digest == Weather(records).digest
    assert log.weather.records.attrs["box"] == [0, 1]


def test_events_and_abandonments_are_recorded(tmp_path):
    events = (
        GpsDropout(after=10, duration=2),
        ThrusterLoss(after=30, duration=15, thruster="all"),
    )
    weather = Weather.steady(wind_speed=12, wave_height=1.5, days=0.2)
    log = dpsim.simulate(tmp_path, weather=weather, scenario=Scenario(events=events))
    samples = log.read(log.start, log.stop)
    status, faults = (samples[name].astype(int) for name in ("status", "faults"))

    assert [(each.event.kind, each.start - START, each.stop - START) for each in log.events] == [
        ("gps_dropout", 10 * MINUTE, 12 * MINUTE),
        ("thruster_loss", 30 * MINUTE, 45 * MINUTE),
    ]
    for start, stop, event in log.events:
        bit = 1 << list(EVENTS).index(event.kind)
        assert spans.where(faults & bit != 0, START) == [(start, stop)]
    assert np.isfinite(samples["gps_north"]).all()  # a dropout is data, with a flag
    assert len(log.abandonments) == 1
    assert log.abandonments == spans.where(status & Status.OFF_STATION != 0, START)


def test_neighbouring_segments_agree(small_log):
    seam = small_log.start + 7 * DAY
    assert list(small_log.seams) == [seam]
    assert small_log.seams[seam] < 0.05
    assert small_log.spans == [(small_log.start, small_log.stop)]


def test_a_lead_in_too_short_to_settle_makes_a_break(tmp_path, monkeypatch):
    monkeypatch.setattr("dpsim.engine.run.LEAD_IN", MINUTE)
    week = weather_data.bundled().sel(time=slice("2009-12-10T21:00", "2009-12-18T00:00"))
    log = dpsim.simulate(tmp_path, weather=week.drop_isel(time=range(2, 165)))
    seam = to_tick("2009-12-17T21:00")

    assert log.seams[seam] > seams.TOLERANCE
    assert log.breaks == [seam]
    assert log.spans[1:] == [(seam - 3 * HOUR, seam), (seam, log.stop)]


def test_the_seed_decides_the_samples_and_the_length_does_not(small_log, tmp_path):
    def drift(log):
        return log.read(log.start, log.start + HOUR, ["drift"])["drift"]

    same, other = (
        dpsim.simulate(tmp_path / str(seed), start="2009-12-12", days=0.05, seed=seed)
        for seed in (0, 1)
    )
    np.testing.assert_array_equal(drift(same), drift(small_log))
    assert np.mean(drift(other) != drift(small_log)) > 0.9


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"start": "2011-01-01"}, "weather runs from 2008-01-01 00:00:00 to 2009-12-31 23:00:00"),
        ({"days": 0}, "days must be above 0"),
        ({"days": float("nan")}, "days must be above 0"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"workers": 2, "scheduler": "unused://"}, "not both"),
    ],
)
def test_a_mistake_is_explained_and_leaves_nothing(tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        dpsim.simulate(tmp_path / "log", **{"days": 1} | arguments)
    assert list(tmp_path.iterdir()) == []


def test_a_start_on_the_day_that_the_weather_opens_means_its_first_record():
    weather = Weather.steady(start="2016-01-01T00:50")
    assert prepare(weather=weather, start="2016-01-01").start == weather.start
