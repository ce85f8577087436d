import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import xarray as xr

import dpsim
from dpsim.batch.writing import header_of
from dpsim.engine.run import LEAD_IN, Run
from dpsim.log import reader
from weather_data import InputError, Weather
from weather_data.clock import DAY, HOUR, MINUTE, to_tick, to_times


def test_the_log_holds_the_simulators_samples_to_half_a_step(small_log):
    run = Run(small_log.setup, small_log.start - LEAD_IN)
    run.advance(LEAD_IN)
    expected = run.advance(7 * HOUR)
    stored = small_log.read(small_log.start, small_log.start + 7 * HOUR)

    assert list(stored) == list(small_log.setup.channels)
    for name, values in stored.items():
        assert np.abs(values - expected[name]).max() < 0.51 * small_log.channels[name]["resolution"]


@pytest.mark.filterwarnings("error")
def test_xarray_alone_reads_the_same_samples_summaries_and_weather(small_log):
    first, stop = 7 * DAY - HOUR, 7 * DAY + HOUR
    opened = xr.open_zarr(small_log.path, create_default_indexes=False)
    theirs = opened.isel(time=slice(first, stop)).load()
    ours = small_log.window(small_log.start + first, small_log.start + stop)

    assert opened.sizes == {"time": 9 * DAY}
    assert set(theirs) == set(ours)
    np.testing.assert_array_equal(theirs["time"], ours["time"])
    for name in ours:
        np.testing.assert_allclose(theirs[name], ours[name], rtol=2e-7, err_msg=name)
        assert theirs[name].attrs == ours[name].attrs
    for group, step in (("minutes", MINUTE), ("hours", HOUR)):
        summary = xr.open_zarr(small_log.path, group=group).sel(time=ours["time"][::step])
        peaks = ours["drift"].to_numpy().reshape(-1, step).max(1)
        np.testing.assert_allclose(summary["drift"][:, 1], peaks, rtol=2e-7)
    weather = xr.open_zarr(small_log.path, group="weather")
    assert weather["wave_height"].max().values == pytest.approx(5.14)


def test_a_log_embeds_what_made_it(small_log):
    log = pickle.loads(pickle.dumps(small_log))
    bundled = Weather.bundled()

    assert (log.vessel, log.scenario) == (dpsim.load_vessel(), dpsim.load_scenario())
    assert log.weather.digest == bundled.digest
    assert header_of(log.setup, log.stop) == log.header
    assert (log.notes, log.credits) == (log.weather.notes, bundled.credits)
    assert log.provenance == bundled.provenance
    assert (log.start, log.stop) == (to_tick("2009-12-12"), to_tick("2009-12-21"))


def test_time_outside_the_log_reads_as_nan(small_log):
    before = small_log.read(small_log.start - 3, small_log.start + 2, ["drift"])["drift"]
    after = small_log.read(small_log.stop - 2, small_log.stop + 30 * DAY, ["drift"])["drift"]

    assert np.isnan(before).tolist() == [True, True, True, False, False]
    assert np.flatnonzero(np.isfinite(after)).tolist() == [0, 1]
    assert len(small_log.read(small_log.start, small_log.start - 1, ["drift"])["drift"]) == 0


def test_a_window_is_half_open_and_takes_any_zone(small_log):
    window = small_log.window("2009-12-17T22:00+01:00", "2009-12-17 21:15", "wave_height")

    assert list(window) == ["wave_height"]
    assert window["time"][0] == np.datetime64("2009-12-17T21:00")
    assert window["time"][-1] == np.datetime64("2009-12-17T21:14:59.500")
    assert window["wave_height"][0] == pytest.approx(5.14)  # the hindcast's record for that hour
    assert small_log.window("2009", "2009-12-12T00:01")["time"][0] == to_times(small_log.start)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("2010-01-01", None), "runs from 2009-12-12 00:00:00 to 2009-12-21"),
        (("2009-12-14", "2009-12-13"), "not after the start"),
        (("2009-12-13", "2009-12-14", ["drfit"]), "no channel 'drfit'"),
        (("13/12/2009", None), "is not a time"),
    ],
)
def test_a_wrong_window_is_explained(small_log, arguments, message):
    with pytest.raises(InputError, match=message):
        small_log.window(*arguments)


def test_a_window_too_large_for_memory_is_refused(small_log, monkeypatch):
    monkeypatch.setattr(reader, "MAX_WINDOW_BYTES", 10**8)
    with pytest.raises(InputError, match="Ask for less"):
        small_log.window()


@pytest.mark.parametrize("name", ["drift", "gps_drift", "north"])
@pytest.mark.parametrize("length", [1, 99, 3001, 5 * HOUR + 1, 3 * DAY, 12 * DAY])
def test_an_envelope_keeps_every_peak(small_log, name, length):
    start = small_log.stop - length * 9 // 10 - 1
    ticks, minima, maxima = small_log.envelope(name, start, start + length, 100)
    width = ticks[1] - ticks[0] if len(ticks) > 1 else 1
    values = small_log.read(ticks[0], ticks[-1] + width, [name])[name].reshape(-1, width)

    assert ticks[0] <= start and start + length <= ticks[-1] + width
    assert min(length, 50) <= len(ticks) <= 101
    rounding = 0.018 if name == "gps_drift" else 0
    np.testing.assert_allclose(minima, np.fmin.reduce(values, 1), atol=rounding)
    np.testing.assert_allclose(maxima, np.fmax.reduce(values, 1), atol=rounding)


def test_threads_may_read_at_once_and_change_what_they_get(small_log):
    def total(hour):
        start = small_log.start + hour * HOUR
        values = log.read(start, start + DAY, ["power"])["power"]
        found = values.sum()
        values[:] = 0
        return found

    log = dpsim.open_log(small_log.path)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(total, range(100)))
    assert together == [total(hour) for hour in range(100)]
    assert min(together) > 0


def test_reading_loads_no_heavy_library(small_log):
    program = (
        "import sys, dpsim; log = dpsim.open_log(sys.argv[1]); log.read(log.start, log.start + 9);"
        "log.envelope('drift', log.start, log.stop, 9); log.vessel, log.spans, log.events;"
        "print({'pandas', 'xarray', 'zarr', 'dask', 'numba'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", program, small_log.path], capture_output=True)
    assert done.stdout.strip() == b"set()", done.stderr
