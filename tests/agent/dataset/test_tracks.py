from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import agent
import dpsim
from agent import features
from agent.bridge.findings import Guard
from weather_data import InputError
from weather_data.clock import HOUR

CHANNELS = ["gps_north", "gps_east", "gyro_heading"]


@pytest.fixture(scope="module")
def position(small_dataset):
    return agent.load_dataset(small_dataset.path, track="position")


def test_the_track_position_is_what_a_recording_of_three_channels_gives(position, small_log):
    start, stop = small_log.start + 120 * HOUR, small_log.start + 132 * HOUR
    samples = small_log.read(start - HOUR, stop, CHANNELS)
    expected = features.minutes(
        dpsim.Recording(small_log.vessel, start - HOUR, samples), start, stop
    )
    found = position.minutes(0, start, stop, list(expected))
    for name in "tick", *position.features, *features.PEAKS.values(), "lacking":
        np.testing.assert_array_equal(found[name], expected[name], name)
    assert found[list(set(features.NAMES) - set(position.features))].isna().all(axis=None)
    unchecked = int(Guard.UNCONFIRMED | Guard.SINGLE_FAILURE)
    assert (expected["guards"] ^ found["guards"] == unchecked).all()
    assert found["guards"].any()


def test_both_tracks_have_the_same_rows_and_only_their_own_columns(position, small_dataset):
    everything, bare = small_dataset.rows(), position.rows()
    own = {*position.features, "guards", "peak_deviation", "lacking"}
    shared = [name for name in bare if name not in own]
    assert not set(shared) & {*features.NAMES, *features.PEAKS.values()}
    pd.testing.assert_frame_equal(bare[shared], everything[shared])
    assert not bare["slow_drift_30"].equals(everything["slow_drift_30"])
    assert not small_dataset.rows(columns=["lacking"])["lacking"].any()
    inputs, _ = position.arrays("test")
    assert inputs.shape[1] == 10 and np.isfinite(inputs).all()


def test_windows_on_the_track_position_hold_no_other_channel(position):
    assert position.channels == CHANNELS
    assert next(position.windows("test", 5)).samples.shape[1:] == (5, 3)
    with pytest.raises(InputError, match="the track's sensor"):
        position.windows("test", 5, channels=["power"])
    with pytest.raises(InputError, match="no channel 'power'"):
        position.source().read(0, 1, ["power"])


@pytest.mark.parametrize("circle", [5, 4])
def test_the_bundled_model_grants_leave_on_position_alone(position, small_dataset, circle):
    advisor = agent.Advisor.load(watch_circle=circle)
    bare, full = (advisor.advise_rows(each, "validation") for each in (position, small_dataset))
    passed = position.rows("validation")["max_drift"] >= circle
    assert bare["may_leave"].mean() > 0.2
    assert passed[bare["may_leave"]].mean() < 0.02
    assert not bare["risk"].equals(full["risk"])


def test_an_open_dataset_keeps_its_track_unless_another_is_named(position):
    assert agent.load_dataset(position).track == "position"
    assert agent.load_dataset(position, "all").features == list(features.NAMES)
    with pytest.raises(InputError, match="no track 'gps'"):
        agent.load_dataset(position.path, "gps")


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_dataset_says_that_it_has_no_track_position(version):
    with pytest.raises(InputError, match=r"no track 'position'\. Build it again"):
        agent.load_dataset(Path(__file__).with_name(f"format-{version}"), "position")


def test_a_stored_dataset_opens_on_the_track_position():
    path = Path(__file__).with_name("format-3")
    stored, dataset = pd.read_parquet(path / "rows.parquet"), agent.load_dataset(path, "position")
    expected = stored[[f"position_only_{name}" for name in dataset.features]]
    np.testing.assert_array_equal(dataset.arrays("test")[0], expected)
