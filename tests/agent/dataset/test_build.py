import hashlib
import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import agent
import dpsim
from agent import features
from agent.dataset.splits import HISTORY
from dpsim.log.channels import Status
from weather_data import InputError
from weather_data.clock import DAY, HOUR, MINUTE


def naive_class(drift, off_station):
    return ">10m" if off_station or drift > 10 else "5-10m" if drift >= 5 else "<5m"


class Altered(dpsim.SimulatedLog):
    """A log whose samples pass through `change(name, ticks, values)`."""

    def __init__(self, log, change):
        super().__init__(log.path)
        self.change = change

    def read(self, start, stop, names=None):
        ticks, samples = np.arange(start, stop), super().read(start, stop, names)
        return {name: self.change(name, ticks, values) for name, values in samples.items()}


@pytest.fixture(scope="module")
def day_log(tmp_path_factory):
    return dpsim.simulate(tmp_path_factory.mktemp("day") / "log", start="2009-12-17", days=1)


@pytest.fixture(scope="module")
def day(day_log):
    return agent.build_dataset(day_log, day_log.path.with_name("dataset"))


def test_labels_equal_a_naive_calculation_from_the_log(small_log, small_dataset):
    samples = small_log.read(small_log.start, small_log.stop, ["drift", "status"])
    drift, off = samples["drift"], samples["status"].astype(int) & Status.OFF_STATION > 0
    rows = small_dataset.rows(columns=["tick", "label", "paper_label", "max_drift", "true_drift"])
    assert set(rows["label"]) == {"<5m", "5-10m", ">10m"}
    for row in rows.itertuples():
        now = row.tick - small_log.start
        ahead = slice(now + 1, now + 1801)
        assert row.label == naive_class(drift[ahead].max(), off[ahead].any())
        assert row.paper_label == naive_class(drift[now + 1800], off[now + 1800])
        assert (row.max_drift, row.true_drift, off[now]) == (drift[ahead].max(), drift[now], False)


def test_every_minute_is_a_row_or_is_counted_as_left_out(small_log, small_dataset):
    header = small_dataset.header
    rows = small_dataset.rows(columns=["row_id", "split"])
    assert rows["row_id"].is_unique
    assert len(rows) + sum(header.left_out.values()) == 9 * DAY // MINUTE
    assert header.left_out["cut by a break"] == 75 * len(small_log.spans)
    assert {s: sum(f.rows) for s, f in header.figures.items()} == dict(rows["split"].value_counts())
    assert len(small_dataset.minutes(0)) == 9 * DAY // MINUTE - 60 * len(small_log.spans)


def test_abandonment_is_labelled_before_it_and_left_out_during_it(tmp_path):
    blackout = {"kind": "thruster_loss", "thruster": "all", "after": 120, "duration": 20}
    scenario = dpsim.Scenario(events=[blackout])
    log = dpsim.simulate(tmp_path / "log", scenario=scenario, start="2009-11-14", days=1)
    start, stop = log.abandonments[0]
    dataset = agent.build_dataset(log, tmp_path / "dataset")
    rows = dataset.rows().set_index("tick")
    assert list(rows.loc[start - 15 * MINUTE : start - 1, "label"]) == [">10m"] * 15
    assert rows.loc[start : stop - 1].empty
    assert dataset.header.left_out["off station"] >= (stop - start) // MINUTE


def test_no_row_reaches_across_a_break(day_log, tmp_path):
    log, middle = dpsim.open_log(day_log.path), day_log.start + 3 * HOUR
    log.spans = [(log.start, middle), (middle, log.stop)]
    ticks = agent.build_dataset(log, tmp_path / "dataset").rows()["tick"]
    assert ticks[ticks < middle].max() == middle - 16 * MINUTE
    assert ticks[ticks >= middle].min() == middle + HOUR


def test_thinned_rows_are_every_nth_of_their_split(day):
    assert day.rows("train", every=7).equals(day.rows("train")[::7].reset_index(drop=True))


def test_features_need_no_more_past_than_the_gaps_keep_clear():
    assert features.LOOK_BACK <= HISTORY


def test_changing_the_future_changes_no_feature(day_log, day, tmp_path):
    now = day_log.start + 13 * HOUR
    altered = Altered(day_log, lambda name, ticks, values: values + np.float32(2) * (ticks > now))
    before, after = day.minutes(0), agent.build_dataset(altered, tmp_path / "d").minutes(0)
    columns, past = [*day.features, "guards"], before["tick"] <= now
    pd.testing.assert_frame_equal(before[past][columns], after[past][columns], check_exact=True)
    assert not before[~past][columns].equals(after[~past][columns])
    assert not before[past]["max_drift"].equals(after[past]["max_drift"])


def test_changing_truth_changes_no_feature(day_log, day, tmp_path):
    truth = {name for name, channel in day_log.channels.items() if channel["truth"]}
    altered = Altered(day_log, lambda name, ticks, values: values + 6 * (name in truth))
    before, after = day.rows(), agent.build_dataset(altered, tmp_path / "d").rows()
    columns = [*day.features, "guards"]
    pd.testing.assert_frame_equal(before[columns], after[columns], check_exact=True)
    assert "<5m" not in set(after["label"])


def test_joined_seeds_agree_on_the_splits_and_keep_their_own_rows(day_log, day, tmp_path):
    other = dpsim.simulate(tmp_path / "other", start="2009-12-17", days=0.7, seed=1)
    joined = agent.build_dataset([day_log.path, other], tmp_path / "joined")
    rows = joined.rows()
    assert rows["row_id"].is_unique
    assert rows.groupby("tick")["split"].nunique().max() == 1
    assert set(rows[rows["log"] == 1]["split"]) == {"train", "validation", "calibration"}
    pd.testing.assert_frame_equal(rows[rows["log"] == 0], day.rows())
    assert joined.open_log(1).seed == 1

    extra = agent.build_dataset(other, tmp_path / "extra", splits=day.splits)
    assert extra.rows("test").empty
    assert list(extra.rows()["split"]) == list(rows[rows["log"] == 1]["split"])


def test_the_same_log_twice_is_refused(day_log, tmp_path):
    with pytest.raises(InputError, match="would count twice"):
        agent.build_dataset([day_log, day_log.path], tmp_path / "d")


@pytest.mark.parametrize(
    ("vessel_splits", "message"),
    [(["train", "test"], "the same vessel"), (["train"], "each of the 2"), (["a", "b"], "one of")],
)
def test_a_wrong_split_by_vessel_is_refused(day_log, small_log, tmp_path, vessel_splits, message):
    other = dpsim.open_log(day_log.path)
    other.weather_digest = "of another site"
    with pytest.raises(InputError, match=message):
        agent.build_dataset([small_log, other], tmp_path / "d", vessel_splits=vessel_splits)


@pytest.mark.parametrize("days", [0.01, 0.2])
def test_a_log_too_short_to_split_is_refused_and_nothing_is_written(tmp_path, days):
    log = dpsim.simulate(tmp_path / "log", days=days)
    with pytest.raises(InputError, match="Simulate a day or more"):
        agent.build_dataset(log, tmp_path / "out" / "d")
    assert not list((tmp_path / "out").glob("*"))


@pytest.mark.parametrize("notes", [False, True])
def test_an_interrupted_build_leaves_the_old_dataset(day_log, day, small_log, tmp_path, notes):
    out = shutil.copytree(day.path, tmp_path / "d")
    if notes:
        (out / "notes.txt").write_text("mine", encoding="utf-8")
    before = {path.name: path.read_bytes() for path in out.iterdir()}

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        agent.build_dataset(small_log, out, progress=interrupt)
    assert {path.name: path.read_bytes() for path in out.iterdir()} == before
    agent.build_dataset(day_log, out)
    assert {path.name for path in out.iterdir()} == set(before)


def test_the_datasheet_has_credits_checksums_and_a_command_that_remakes_it(
    day_log, tmp_path, dpwatch
):
    dataset = agent.build_dataset(day_log, tmp_path / "data set é")
    sheet = (dataset.path / "datasheet.md").read_text(encoding="utf-8")
    assert "NORA3" in sheet
    assert "under 30 episodes" in sheet
    (command,) = (line for line in sheet.splitlines() if line.startswith("    dpwatch"))
    shutil.rmtree(dataset.path)
    assert dpwatch(*shlex.split(command)[1:]).code == 0
    assert hashlib.sha256((dataset.path / "rows.parquet").read_bytes()).hexdigest() in sheet


def test_a_name_stays_text_in_the_datasheet(tmp_path):
    scenario = dpsim.Scenario(name="<img src=x>\n# [a](b)")
    log = dpsim.simulate(tmp_path / "log", scenario=scenario, days=1)
    sheet = agent.build_dataset(log, tmp_path / "d").path / "datasheet.md"
    assert r"Scenario: \<img src=x\> \# \[a\](b)." in sheet.read_text(encoding="utf-8")


def flip_a_bit(path, place=None):
    content = bytearray(path.read_bytes())
    content[place or len(content) // 2] ^= 1
    path.write_bytes(content)


def edited(**fields):
    return lambda path: path.write_text(json.dumps(json.loads(path.read_bytes()) | fields), "utf-8")


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("dataset.json", Path.unlink, "has no dataset.json"),
        ("dataset.json", lambda path: path.write_bytes(b""), "is damaged"),
        ("dataset.json", lambda path: path.write_bytes(b"[]"), "is not a dpwatch dataset"),
        ("dataset.json", edited(format_version=99), "Upgrade dpwatch"),
        ("dataset.json", edited(logs=[]), "logs: List should have at least 1"),
        ("dataset.json", edited(files={}), "files: Dictionary should have at least 2"),
        ("left_out.parquet", Path.unlink, "is missing"),
        ("rows.parquet", lambda path: path.write_bytes(path.read_bytes()[:-9]), "was changed"),
        ("rows.parquet", flip_a_bit, "is damaged"),
        ("rows.parquet", lambda path: flip_a_bit(path, -30), "is damaged"),  # in the footer
    ],
)
def test_a_damaged_dataset_is_refused(day, tmp_path, name, damage, message):
    damage(shutil.copytree(day.path, tmp_path / "d") / name)
    with pytest.raises(InputError, match=message):
        agent.load_dataset(tmp_path / "d").rows()


def test_a_dataset_moves_with_its_log_and_notices_another_in_its_place(day, tmp_path):
    moved = agent.load_dataset(shutil.copytree(day.path.parent, tmp_path / "moved") / "dataset")
    assert moved.open_log().path == tmp_path / "moved" / "log"
    dpsim.simulate(tmp_path / "moved" / "log", days=0.1, overwrite=True)
    with pytest.raises(InputError, match="no longer the log"):
        moved.open_log()


@pytest.mark.parametrize(("version", "minutes"), [(1, 260), (2, 40), (3, 40), (4, 40)])
def test_a_stored_dataset_opens_whole(version, minutes):
    dataset = agent.load_dataset(Path(__file__).with_name(f"format-{version}"))
    rows = pd.read_parquet(dataset.path / "rows.parquet")
    pd.testing.assert_frame_equal(dataset.rows(), rows.filter(regex="^(?!position_only_)"))
    assert len(dataset.minutes(0)) == minutes
    for split, figures in dataset.header.figures.items():
        inputs, labels = dataset.arrays(split)
        assert np.bincount(labels, minlength=3).tolist() == figures.rows
        assert inputs.shape == (sum(figures.rows), len(dataset.features))
        assert np.isfinite(inputs).all()
