import json
import re

import numpy as np
import pandas as pd
import pytest

import agent
import dpsim


@pytest.fixture
def evaluate(dpwatch, small_dataset, tmp_path):
    def run(*options, dataset=small_dataset.path):
        outcome = dpwatch("evaluate", dataset, *options, "--out", tmp_path / "report")
        assert outcome.code == 0, outcome.err
        report = json.loads((tmp_path / "report" / "report.json").read_bytes())
        return report, (tmp_path / "report" / "report.html").read_text(encoding="utf-8")

    return run


def test_the_report_scores_what_the_console_shows(evaluate, small_dataset, small_log, tmp_path):
    report, page = evaluate()
    advice = pd.read_parquet(tmp_path / "report" / "advice.parquet")
    rows, advisor = small_dataset.rows("test"), agent.Advisor.load()
    assert advice[["time", "label"]].equals(rows[["time", "label"]])
    watch = advisor.watch(small_log)
    for index in range(0, len(rows), 300):
        shown = watch.advise(int(rows["tick"][index]))
        assert shown.may_leave == advice["may_leave"][index]
        assert shown.certainty in (None, pytest.approx(advice["certainty"][index]))

    (model,) = report["models"]
    assert report["benchmark"] == "custom"
    assert [each["name"] for each in report["baselines"]] == [
        "always <5m",
        "persistence",
        "boosting",
    ]
    assert model["measures"]["time_freed"]["value"] == pytest.approx(advice["may_leave"].mean())
    matrix = pd.crosstab(advice["label"], advice["predicted"], dropna=False)
    assert model["effectiveness"]["confusion_matrix"] == matrix.to_numpy().tolist()
    assert report["baselines"][0]["moe"]["verdict"] == "fail"
    assert "96.59%" in page
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}


def test_rows_that_the_model_was_trained_on_are_pointed_out(evaluate, day_dataset):
    report, page = evaluate(dataset=day_dataset.path)
    assert report["models"][0]["measures"]["seen_in_training"]["value"] == 1
    assert "its scores flatter it" in page


def test_files_of_predictions_are_compared_with_paired_intervals(
    evaluate, dpwatch, small_dataset, tmp_path
):
    assert dpwatch("evaluate", small_dataset.path, "--template", tmp_path / "t.parquet").code == 0
    table = pd.read_parquet(tmp_path / "t.parquet")
    labels = small_dataset.rows().set_index("row_id")["label"].cat.codes[table["row_id"]]
    good, poor = tmp_path / "$good & co$.csv", tmp_path / "_poor.csv"
    for path, skill in (good, 0.7), (poor, 0.4):
        table.iloc[:, 2:] = skill * np.eye(3)[labels] + (1 - skill) / 3
        table.to_csv(path, index=False)
    (tmp_path / "moe.toml").write_text(
        '[[moe]]\nname = "<b>Sharp"\ndefinition = "x"\nmeasure = "brier"\nunit = "1"\n'
        'at_most = 0.1\nmust_pass = true\n[[moe]]\nname = "Rare"\ndefinition = "y"\n'
        'measure = "ppv[<5m] at 0.3"\nunit = "%"\nat_least = 0\nweight = 1\n',
        encoding="utf-8",
    )
    report, page = evaluate("--predictions", good, poor, "--moe", tmp_path / "moe.toml")
    assert [model["moe"]["verdict"] for model in report["models"]] == ["pass", "fail"]
    paired = report["models"][0]["paired"]["_poor.csv"]["brier"]
    assert list(paired.values()) == pytest.approx([0.06 - 0.24] * 3)
    assert "&lt;b&gt;Sharp" in page
    assert "$good &amp; co$.csv" in page


def test_a_missed_level_is_printed_with_its_unit(dpwatch, small_dataset, tmp_path, skip_drawing):
    skip_drawing()
    (tmp_path / "mine.py").write_text("grim = lambda rows: [[0, 0, 1]]", encoding="utf-8")
    grim = f"{tmp_path / 'mine.py'}:grim"
    outcome = dpwatch("evaluate", small_dataset.path, "--predictor", grim, "--out", tmp_path / "r")
    assert "grim: Quiet time freed is 0 %, and must be at least 50 %." in outcome.out
    assert '"may leave" could not be measured, and must be at most 0.3 %.' in outcome.out


def test_a_predictor_is_taken_from_a_python_file(evaluate, small_dataset, tmp_path, skip_drawing):
    skip_drawing()
    (tmp_path / "mine.py").write_text("steady = lambda rows: [[0.8, 0.2, 0]]", encoding="utf-8")
    report, _ = evaluate("--predictor", f"{tmp_path / 'mine.py'}:steady", "--track", "position")
    (model,) = report["models"]
    errors = np.array([0.08, 1.28, 1.68])[small_dataset.arrays("test")[1]]
    assert (report["track"], model["name"], model["verified"]) == ("position", "steady", True)
    assert model["measures"]["brier"]["value"] == pytest.approx(errors.mean())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--out"),
        (["other", "--out", "r"], "name one dataset"),
        (["--model", "nowhere", "--out", "r"], "nowhere"),
        (["--predictions", "nowhere.csv", "--out", "r"], "nowhere.csv"),
        (["--moe", "strict", "--out", "r"], "away, home"),
        (["--model", "bundled", "--model", "bundled", "--out", "r"], "named twice"),
        (["--predictor", "nowhere.py:model", "--out", "r"], "nowhere.py"),
        (["--reruns", "8", "--out", "r"], "--reruns takes effect only with --oracle"),
        (["--template", "t.csv", "--moe", "away"], "--moe is for scoring"),
        (["--template", "t.xlsx"], ".csv or .parquet"),
    ],
)
def test_a_mistake_gets_one_message_and_writes_nothing(
    dpwatch, small_dataset, tmp_path, monkeypatch, options, message
):
    monkeypatch.chdir(tmp_path)
    outcome = dpwatch("evaluate", small_dataset.path, *options)
    assert outcome.code == 1
    assert message in outcome.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_a_template_replaces_only_a_template(dpwatch, small_dataset, tmp_path, name):
    command = "evaluate", small_dataset.path, "--template", tmp_path / name, "--overwrite"
    assert [dpwatch(*command).code for _ in range(2)] == [0, 0]
    (tmp_path / name).write_bytes(b"my notes")
    assert dpwatch(*command).code == 1
    assert (tmp_path / name).read_bytes() == b"my notes"


def test_joined_logs_score_as_they_do_apart(tmp_path):
    logs = [dpsim.simulate(tmp_path / f"{n}", start="2009-11-13", days=1, seed=n) for n in (1, 2)]
    apart = [agent.build_dataset(log, tmp_path / f"apart {log.seed}") for log in logs]
    joined = agent.build_dataset(logs, tmp_path / "joined")
    *cards, both = (agent.evaluate(dataset, "bundled") for dataset in (*apart, joined))
    assert list(both.advice["may_leave"]) == [x for card in cards for x in card.advice["may_leave"]]
    for ring, found in both.report["models"][0]["excursions"].items():
        alone = [each for card in cards for each in card.report["models"][0]["excursions"][ring]]
        assert [each | {"log": 0} for each in found] == alone
