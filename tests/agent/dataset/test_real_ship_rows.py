"""A real ship's log becomes a dataset, which is trained on and scored against measured drift."""

import json

import numpy as np
import pandas as pd
import pytest

import agent
from agent import training
from agent.evaluation.trial import Trial
from dpsim.log.channels import Status
from weather_data import InputError
from weather_data.clock import MINUTE, SECOND

AWAY = int(Status.OFF_STATION | Status.EXCURSION)


def leaving_at(minute):
    def edit(samples):
        samples["status"][minute * MINUTE + 1 :] = AWAY
        away = samples["gps_north"][minute * MINUTE + 1 :]
        away += 20 + np.arange(len(away)) / 100

    return edit


def labels_by_minute(log, tmp_path):
    rows = agent.build_dataset(log, tmp_path / "rows").rows()
    return dict(zip((rows["tick"] - log.start) // MINUTE, rows["label"], strict=True))


def test_an_unexplained_departure_is_an_excursion_although_the_log_ends(
    as_real_ship, small_log, tmp_path
):
    log = as_real_ship(small_log, 2, edit=leaving_at(117))
    labels = labels_by_minute(log, tmp_path)
    assert labels == dict.fromkeys(range(60, 103), "<5m") | dict.fromkeys(range(103, 118), ">10m")


def test_a_deliberate_departure_and_the_transit_give_no_label(as_real_ship, small_log, tmp_path):
    spans = [(0, 100.005), (100.005, 240)]
    log = as_real_ship(small_log, 4, edit=leaving_at(100), spans=spans)
    assert labels_by_minute(log, tmp_path) == dict.fromkeys(range(60, 86), "<5m")
    assert agent.load_dataset(tmp_path / "rows").header.figures["test"].episodes[1:] == [0, 0]


def test_a_missing_position_is_never_a_quiet_outcome(as_real_ship, small_log, tmp_path):
    def lose_fixes(samples):
        for minute, seconds in (65, 6), (90, 9):  # Fixes 6 s apart still measure her throughout.
            samples["gps_east"][minute * MINUTE + 1 :][: seconds * SECOND] = np.nan

    labels = labels_by_minute(as_real_ship(small_log, 2, edit=lose_fixes), tmp_path)
    assert list(labels) == [*range(60, 76), *range(91, 105)]


def test_a_far_excursion_with_a_gap_is_one_at_any_watch_circle(as_real_ship, small_log, tmp_path):
    def edit(samples):
        samples["gps_north"][90 * MINUTE : 91 * MINUTE] = 12, *[np.nan] * (MINUTE - 1)

    rows = agent.build_dataset(as_real_ship(small_log, 2, edit=edit), tmp_path / "rows")
    assert rows.header.figures["test"].rows == [28, 0, 16]
    assert np.bincount(Trial(rows, "test", circle=10).label).tolist() == [28, 16]


def test_what_cannot_work_is_told_so(as_real_ship, small_log, tmp_path):
    def in_transit(samples):
        samples["status"][:] = AWAY

    for logs, message in [
        ([as_real_ship(small_log, 0.2)], r"too little unbroken time.*Import a longer station"),
        ([as_real_ship(small_log, 1.2)], r"leaves no rows. Minutes left out: 12 cut by a gap"),
        ([as_real_ship(small_log, 2, edit=in_transit)], "no time on station"),
        ([short := as_real_ship(small_log, 2), small_log], "Only one of"),
        ([short, short], "count twice"),
    ]:
        with pytest.raises(InputError, match=message):
            agent.build_dataset(logs, tmp_path / "rows")
    rows = agent.build_dataset(short, tmp_path / "rows")
    with pytest.raises(InputError, match=r"no train rows\. Import more time on station"):
        agent.train(rows, tmp_path / "model")
    with pytest.raises(InputError, match="oracle can only run a simulated log"):
        agent.evaluate(rows, oracle_reruns=2)


def test_a_short_station_is_scored_and_marked_as_what_would_have_been(
    as_real_ship, small_log, tmp_path, dpwatch
):
    log, rows, out = as_real_ship(small_log, 4), tmp_path / "rows", tmp_path / "report"
    assert "all rows are test rows" in dpwatch("dataset", log.path, "--out", rows).out
    assert "measured position" in (rows / "datasheet.md").read_text("utf-8")
    said = dpwatch("evaluate", rows, "--track", "position", "--out", out).out
    assert "would have been" in said and "would have been" in (out / "report.html").read_text()
    report = json.loads((out / "report.json").read_text())
    assert report["hypothetical"] and report["models"][0]["measures"]["time_freed"]["value"] > 0.9
    assert [each["name"] for each in report["baselines"]] == ["always <5m", "persistence"]
    advice = pd.read_parquet(out / "advice.parquet")
    assert advice["hypothetical"].all() and advice["would_allow_leave"].any()
    assert len(advice) == 165 and not advice["may_leave"].any()
    assert "never have allowed leave" in " ".join(agent.evaluate(rows).report["warnings"])

    at = str(pd.Timestamp(advice["time"].iloc[-1]).tz_localize(None))
    said = dpwatch("advise", log.path, "--at", at, "--trust-position").out.splitlines()
    assert "would have been" in said[0] and said[1].startswith("WOULD ALLOW LEAVE")
    fields = json.loads(dpwatch("advise", log.path, "--at", at, "--trust-position", "--json").out)
    assert (fields["hypothetical"], fields["may_leave"]) == (True, False)
    assert fields["score"]["quarters"] == 10


@pytest.fixture(scope="module")
def stations(as_real_ship, small_log, tmp_path_factory):
    """Stormy days of position, heading and wind, of which she records 5 hours in every 12."""

    def ice_the_anemometer(samples):
        samples["anemometer_speed"][1560 * MINUTE : 1620 * MINUTE] = np.nan

    spans = [(first + 0.3, first + 300) for first in range(0, 84 * 60, 720)]
    log = as_real_ship(small_log, 84, ("gps", "gyro_h", "anemometer_s", "anemometer_a"),
                       after=116, spans=spans, edit=ice_the_anemometer)  # fmt: skip
    return agent.build_dataset(log, tmp_path_factory.mktemp("stations") / "rows")


def test_short_stations_fill_all_splits_and_are_advised_on_as_their_log_is(stations, bundled):
    assert all(sum(each.rows) > 100 for each in stations.header.figures.values())
    assert "wind_speed" in stations.features and "wave_height" not in stations.features
    rows = bundled.advise_rows(stations)
    timeline = pd.DataFrame(bundled.timeline(stations.open_log())).set_index("tick")
    pd.testing.assert_frame_equal(rows.set_index("tick"), timeline.loc[rows["tick"]])


@pytest.mark.parametrize("start_from", [None, "bundled"])
def test_a_model_is_trained_on_her_channels(stations, small_log, tmp_path, monkeypatch, start_from):
    monkeypatch.setitem(training.PRESETS, "default", training.PRESETS["default"]._replace(epochs=5))
    monkeypatch.setattr(training, "ADAPTING", training.ADAPTING._replace(epochs=2))
    advisor = agent.train(stations, tmp_path / "model", start_from=start_from)
    log = stations.open_log()
    assert advisor.trained_on(log) and not advisor.knows(small_log.vessel)
    risk = advisor.timeline(log)["risk"]  # Only an adapted model can do without the wind.
    assert np.isnan(risk).any() == (start_from is None) and np.isnan(risk).mean() < 0.1
    briers = agent.quick_scores(stations, "train", {"own": advisor})["brier"]
    assert briers["own"] < briers["always <5m"] / 2
