import numpy as np
import pandas as pd
import pytest

import agent
from agent.drift import PROBABILITIES
from agent.evaluation import write_template
from agent.evaluation.predictions import predicted, read_predictions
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
        return read_predictions(tmp_path / "p.csv", small_dataset, filled["row_id"].values, "test")

    return save_and_read


def test_the_template_lists_every_calibration_and_test_row(small_dataset, filled):
    rows = small_dataset.rows(columns=["row_id", "split"])
    assert list(filled["row_id"]) == list(rows[rows["split"] >= "calibration"]["row_id"])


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


def test_an_overconfident_model_is_scored_as_it_is_but_gets_no_leave(
    small_dataset, filled, tmp_path
):
    filled.assign(p_under_5m=1, p_5_to_10m=0, p_over_10m=0).to_parquet(tmp_path / "p.parquet")
    known = small_dataset.header.figures["calibration"].rows
    cap = 1 - known[0] / sum(known)  # Leave needs half the risk that the calibration rows show.
    assert cap > 0.01
    forecast = predicted(Trial(small_dataset, "test", 0), tmp_path / "p.parquet", "sure", cap)
    assert (forecast.risk == 0).all()
    assert not forecast.may_leave.any()


@pytest.mark.parametrize("order", [[0, 1, 2], [1, 0, 2], [2, 1, 0]])
def test_columns_in_another_order_are_pointed_out(small_dataset, filled, tmp_path, order):
    labels = small_dataset.rows().set_index("row_id")["label"].cat.codes[filled["row_id"]]
    table = filled.copy()
    table[COLUMNS] = (0.7 * np.eye(3)[labels] + 0.1)[:, order]
    table.to_parquet(tmp_path / "p.parquet")
    warnings = predicted(
        Trial(small_dataset, "test", 0), tmp_path / "p.parquet", "p", 0.05
    ).warnings
    named = ", ".join(COLUMNS[column] for column in order)
    assert [named in doubt for doubt in warnings] == [True] * (order != [0, 1, 2])


def test_a_leak_is_pointed_out_without_the_oracle(small_dataset, filled, tmp_path, monkeypatch):
    monkeypatch.setattr("agent.dataset.datasheet.FEW_EPISODES", 0)
    labels = small_dataset.rows().set_index("row_id")["label"].cat.codes[filled["row_id"]]
    filled.to_parquet(tmp_path / "honest.parquet")
    leaked = dict(zip(COLUMNS, np.eye(3)[labels].T, strict=True))
    filled.assign(**leaked).to_parquet(tmp_path / "leaky.parquet")
    (warning,) = agent.evaluate(small_dataset, predictions=tmp_path.iterdir()).report["warnings"]
    assert warning.startswith("leaky.parquet scores far better than the boosting baseline")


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
