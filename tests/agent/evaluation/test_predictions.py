import numpy as np
import pandas as pd
import pytest

import agent
from agent.drift import PROBABILITIES
from agent.evaluation import cautions, write_template
from agent.evaluation.forecast import Entry
from agent.evaluation.predictions import read_predictions
from agent.evaluation.trial import Trial
from weather_data import InputError

COLUMNS = list(PROBABILITIES)


@pytest.fixture(scope="module")
def filled(small_dataset, tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "template.csv"
    write_template(small_dataset, path)
    table = pd.read_csv(path)
    table[COLUMNS] = np.random.default_rng(0).dirichlet([1, 1, 1], len(table))
    return table


@pytest.fixture
def read(small_dataset, filled, tmp_path):
    def save_and_read(table, **options):
        table.to_csv(tmp_path / "p.csv", index=False, **options)
        return read_predictions(tmp_path / "p.csv", Trial(small_dataset, "test", 0))

    return save_and_read


def test_the_template_lists_every_test_row(small_dataset, filled):
    assert list(filled["row_id"]) == list(small_dataset.rows("test")["row_id"])


def test_order_spelling_rounding_and_further_rows_change_nothing(small_dataset, filled, read):
    table = pd.concat([filled.round(2), small_dataset.rows("train", ["row_id"])])
    table = table.sample(frac=1, random_state=0).iloc[:, ::-1].rename(columns={"row_id": "Row ID"})
    found = read(table, sep=";", decimal=",", encoding="utf-8-sig")
    np.testing.assert_allclose(found, filled[COLUMNS], atol=0.015)
    np.testing.assert_allclose(found.sum(axis=1), 1)


def with_cell(column, value):
    return lambda table: table.assign(**{column: table[column].mask(table.index == 3, value)})


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.drop([5, 9]), "lacks 2 of the"),
        (lambda table: pd.concat([table[:4], table[3:]]), "line 6.* is repeated"),
        (lambda table: table.drop(columns="p_over_10m"), "no column is named 'p_over_10m'"),
        (with_cell("row_id", 10**7), "line 5.* is no row of"),
        (with_cell("p_5_to_10m", np.nan), "line 5.*p_5_to_10m.* is not a probability"),
        (with_cell("p_5_to_10m", 35), "line 5.* is not a probability"),
        (with_cell("p_5_to_10m", 1), "line 5.* do not add up to 1"),
    ],
)
def test_a_faulty_file_is_refused_with_its_place(filled, read, spoil, message):
    with pytest.raises(InputError, match=message):
        read(spoil(filled))


@pytest.mark.parametrize("order", [[0, 1, 2], [1, 0, 2], [2, 1, 0]])
def test_columns_in_another_order_are_pointed_out(small_dataset, order):
    trial = Trial(small_dataset, "test", 0)
    entry = Entry("p", "file", (0.7 * np.eye(3)[trial.label] + 0.1)[:, order])
    warnings = cautions.about_entry(trial, entry)
    named = ", ".join(COLUMNS[column] for column in order)
    assert [named in doubt for doubt in warnings] == [True] * (order != [0, 1, 2])


def test_a_leak_is_pointed_out_without_the_oracle(small_dataset, filled, tmp_path, monkeypatch):
    monkeypatch.setattr("agent.dataset.datasheet.FEW_EPISODES", 0)
    labels = small_dataset.rows().set_index("row_id")["label"].cat.codes[filled["row_id"]]
    filled.to_parquet(tmp_path / "honest.parquet")
    leaked = dict(zip(COLUMNS, np.eye(3)[labels].T, strict=True))
    filled.assign(**leaked).to_parquet(tmp_path / "leaky.parquet")
    report = agent.evaluate(small_dataset, predictions=tmp_path.iterdir()).report
    assert all(warning.startswith("leaky.parquet") for warning in report["warnings"])
    assert "scores far better than the boosting baseline" in report["warnings"][-1]
    ranks = {each["name"]: each["rank"] for each in report["ranking"]}
    assert list(ranks.values()) == [1, 2, 3, 4, None]
    assert ranks["leaky.parquet"] is None and report["models"][0]["moe"]["verdict"] == "leak"
    assert [model["verified"] for model in report["models"]] == [False, False]


def test_quick_scores_stand_beside_the_baselines(small_dataset):
    labels = small_dataset.arrays("test")[1]
    table = agent.quick_scores(small_dataset, "test", {"truth": np.eye(3)[labels]}, boosting=True)
    assert list(table.index) == ["truth", "always <5m", "persistence", "boosting"]
    assert table.loc["truth", ["brier", "accuracy", "wrong_leave"]].tolist() == [0, 1, 0]
    assert table.loc["always <5m", "accuracy"] == pytest.approx(np.mean(labels == 0))
    assert (table["brier"][2:] < table.loc["always <5m", "brier"]).all()
    with pytest.raises(InputError, match="three probabilities"):
        agent.quick_scores(small_dataset, "test", {"short": np.eye(3)})
    with pytest.raises(InputError, match="add up to 1"):
        agent.quick_scores(small_dataset.path, "test", {"logits": 5 * np.eye(3)[labels] - 4 / 3})
