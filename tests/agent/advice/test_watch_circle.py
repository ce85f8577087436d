"""A watch circle of 2 to 10 m sets the classes, the guards, the limits and the scores."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from agent import Advisor, Limit, OperatingLimits
from agent.bridge.findings import Guard
from agent.evaluation.circles import at_circle, class_names
from weather_data import InputError


def test_a_wider_circle_has_less_risk_and_frees_more_time(bundled, small_log):
    timelines = [Advisor(bundled.model, True, r).timeline(small_log) for r in (2.5, 5, 10)]
    narrow, usual, wide = timelines
    assert narrow["may_leave"].mean() < usual["may_leave"].mean() < wide["may_leave"].mean()
    assert np.nanmean(narrow["risk"]) > np.nanmean(usual["risk"]) > np.nanmean(wide["risk"])
    assert np.nanmean(np.abs(narrow["p_over_10m"] - usual["risk"])) < 0.03  # both are "past 5 m"
    drifting = [np.mean(each["guards"] & int(Guard.DRIFT) > 0) for each in timelines]
    assert drifting[0] > drifting[1] > drifting[2]


def test_a_reference_must_be_fine_enough_for_the_circle(bundled, on_station):
    run = on_station(depth=350, wave_height=0.3, wind_speed=3)
    usual, narrow = (
        Advisor(bundled.model, watch_circle=r).advise(run, run.stop - 1) for r in (5, 2)
    )
    assert usual.may_leave and narrow.reason.endswith("Acoustic: too noisy.")
    assert narrow.claim.startswith("Risk of passing 2 m") and "passed 2 m" in narrow.why


def test_the_limits_on_position_scale_so_that_the_warning_is_at_the_circle():
    assert OperatingLimits.at_circle(10).deviation == Limit(caution=6, warning=10, alarm=20)
    own = OperatingLimits(deviation=Limit(warning=2, alarm=3), wind=Limit(warning=15))
    assert own.scaled_to(4) == own.model_copy(update={"deviation": Limit(warning=4, alarm=6)})


def test_a_model_of_three_classes_refuses_another_circle():
    with pytest.raises(InputError, match="must be 5 m"):
        Advisor.load(Path(__file__).parents[1] / "stored_model_v2", watch_circle=3)


def test_names_follow_the_circle():
    assert class_names(2.5) == ["<2.5m", "2.5-5m", ">5m"] and class_names(10)[1] == "10-20m"
    assert at_circle("5 m in 15 minutes, 5 min or 2.5 m", 3) == "3 m in 15 minutes, 5 min or 2.5 m"


def test_evaluate_scores_the_advice_at_the_circle(dpwatch, small_dataset, small_log, tmp_path):
    outcome = dpwatch("evaluate", small_dataset.path, "--watch-circle", 3, "--out", tmp_path / "r")
    assert outcome.code == 0 and "watch circle 3 m" in outcome.out
    advice, rows = pd.read_parquet(tmp_path / "r" / "advice.parquet"), small_dataset.rows("test")
    assert ((advice["label"] == "<3m") == (rows["max_drift"] < 3)).all()
    timeline = Advisor.load(watch_circle=3).timeline(small_log, rows["tick"].min())
    places = np.searchsorted(timeline["tick"], advice["tick"])
    assert (timeline["may_leave"][places] == advice["may_leave"]).all()
    np.testing.assert_allclose(timeline["risk"][places], advice["risk"], atol=1e-6)

    report = json.loads((tmp_path / "r" / "report.json").read_text("utf-8"))
    assert report["dataset"]["rows"] == advice["label"].value_counts(sort=False).tolist()
    page = (tmp_path / "r" / "report.html").read_text("utf-8")
    assert "Warned before 6 m" in page and " 5 m" not in page and " 10 m" not in page
    refused = dpwatch(
        "evaluate",
        small_dataset.path,
        "--watch-circle=3",
        "--predictions=x",
        "--out",
        tmp_path / "s",
    )
    assert refused.code and "classes at 5 m" in refused.err
