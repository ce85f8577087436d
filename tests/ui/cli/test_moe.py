import json

import pandas as pd
import pytest

CELLS = {(1, 1): 36, (0, 0): 27, (0, 1): 20, (1, 0): 17}  # the worked example
MATRIX = [[27, 20], [17, 36]]
MOES = """
[[moe]]
name = "Alarms are real"
definition = "Share of alarms that are real where one case in ten is"
measure = "ppv[1] at 0.1"
unit = "%"
at_least = {}
must_pass = true
"""


def rows(pattern="{},{}\n", truth=(0, 1), predicted=(0, 1)):
    return "".join(pattern.format(truth[t], predicted[p]) * n for (t, p), n in CELLS.items())


PLAIN = "truth,predicted\n" + rows()


@pytest.fixture
def moe(dpwatch, tmp_path):
    def run(text, *options, encoding="utf-8"):
        (tmp_path / "cases.csv").write_text(text, encoding)
        return dpwatch("moe", tmp_path / "cases.csv", *options)

    return run


def test_the_worked_example_as_text_and_json(moe):
    text = moe(PLAIN, "--prevalence", "10%", "0.01").out
    assert "0.630 (0.532-0.718)" in text
    assert "0.151" in next(line for line in text.splitlines() if line.startswith("PPV at 10%"))
    rates = json.loads(moe(PLAIN, "--prevalence", "0,01", "--json").out)["per_class"]["1"]
    assert rates["tpr"] == pytest.approx({"value": 0.679, "low": 0.545, "high": 0.789}, abs=5e-4)
    assert rates["at_prevalence"][0]["ppv"]["value"] == pytest.approx(0.016, abs=5e-4)


@pytest.mark.parametrize(
    "text",
    [
        "Trial 3\n\nActual;Prediction\r\n" + rows("{};{},0\r\n"),
        "y_true,y_pred\n" + rows("{:.18e},{}\n", predicted=("FALSE", "True")),
        "truth\tpredicted\n" + rows('"{}"\t {} \n', ("no", "Yes"), ("NO", "yes.")),
        "truth,predicted\n" + rows(truth=("None", "some"), predicted=("None", "some")),
        "truth,predicted\n" + rows(truth=("2", "10"), predicted=("02", "+10")),
        "id,truth,predicted\n" + rows("7,{},{}\n") + "Total,53,56\n",
        "truth,predicted,count\n" + "".join(f"{t},{p},{n}\n" for (t, p), n in CELLS.items()),
        "truth,predicted,mass\n,,kg\n" + rows("{},{},7\n"),
        "truth,predicted\n(class),(class)\n" + rows(truth="ab", predicted="ab"),
        "truth,predicted\n" + rows(truth=(False, True), predicted=(False, True)),
    ],
    ids=[
        "title",
        "numpy",
        "spellings",
        "none",
        "numbers",
        "totals",
        "tally",
        "kg",
        "units",
        "bool",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_people_save_them_give_the_same_matrix(moe, text, encoding):
    assert json.loads(moe(text, "--json", encoding=encoding).out)["confusion_matrix"] == MATRIX


@pytest.mark.parametrize(("separator", "count"), [(",", '"3,600"'), (";", "3.600"), (";", "3 600")])
def test_counts_may_have_thousands_separators(moe, separator, count):
    text = "truth,predicted,count\n0,0,{}\n0,1,12\n1,1,5\n".replace(",", separator).format(count)
    assert json.loads(moe(text, "--json").out)["confusion_matrix"] == [[3600, 12], [0, 5]]


def test_parquet_with_named_columns(dpwatch, tmp_path):
    pairs = [(bool(t), float(p)) for (t, p), n in CELLS.items() for _ in range(n)]
    pd.DataFrame(pairs, columns=["sick", "test"]).to_parquet(tmp_path / "a.parquet")
    run = dpwatch("moe", tmp_path / "a.parquet", "--truth", "sick", "--predicted", "test", "--json")
    assert json.loads(run.out)["confusion_matrix"] == MATRIX


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (PLAIN + "1,\n", [], "line 102, column 'predicted': '' is no label"),
        (PLAIN + "NA,NA\n", [], "--exact if it is a class"),
        (PLAIN + "1,0.73\n", [], "'0.73' looks like a score"),
        (PLAIN + "about 1,1\n", [], "'about 1' is no number"),
        ("truth,predicted\n" + rows(predicted=("no", "yes")), [], "no label in common"),
        ("truth,predicted\n" + rows(truth="aA", predicted="aA"), [], "one class or two"),
        ("a,b\n1,1\n", [], "Name the right one with --truth"),
        ("truth,predicted,count\n1,1,2.5\n", [], "not a whole number"),
        ("truth;predicted;count\n1;1;20\n0;0;3.000\n", [], "'3.000' may hold a thousands"),
        (PLAIN, ["--prevalence", "10"], "such as 0.1 or 10%"),
        (PLAIN, ["--block-rows", "100"], "one block"),
        (PLAIN, ["--predicted", "truth"], "both column"),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "",
)
def test_what_is_ambiguous_gets_a_message(moe, text, options, message):
    outcome = moe(text, *options)
    assert outcome.code == 1
    assert message in outcome.err


def test_options_settle_what_was_ambiguous(moe):
    dropped = json.loads(moe(PLAIN + "NA,1\n", "--drop-missing", "--json").out)
    assert dropped["confusion_matrix"] == MATRIX
    assert "1 of 101 rows" in dropped["notes"][0]
    assert json.loads(moe(PLAIN + "NA,1\n", "--exact", "--json").out)["classes"] == ["0", "1", "NA"]


def test_blocks_widen_the_intervals_of_sorted_rows(moe):
    accuracy = json.loads(moe(PLAIN, "--block-rows", "10", "--json").out)["accuracy"]
    assert accuracy["low"] < 0.45 < 0.8 < accuracy["high"]


def test_a_time_series_and_pooled_models_are_pointed_out(moe):
    text = "time,model,truth,predicted\n" + rows("12:00,a,{},{}\n") + rows("12:00,b,{},{}\n")
    assert "2 values of 'model'" in moe(text).err
    assert "add --block-rows" in moe(text).err
    assert "add --block-rows" not in moe(text, "--block-rows", "5").err
    assert not moe(PLAIN).err


def test_undefined_is_said_and_labels_cannot_drive_the_terminal(moe):
    text = moe("truth,predicted\na,a\n\x1b[2Jb,a\n").out
    assert "undefined" in text
    assert "\x1b" not in text


@pytest.mark.parametrize(("level", "code", "verdict"), [(15, 0, "pass"), (16, 3, "fail")])
def test_declared_moes_set_the_verdict_and_the_exit_status(moe, tmp_path, level, code, verdict):
    (tmp_path / "moe.toml").write_text(MOES.format(level), "utf-8")
    outcome = moe(PLAIN, "--moe", tmp_path / "moe.toml")
    assert (outcome.code, outcome.out.splitlines()[-1]) == (code, f"Verdict: {verdict}")
    other_classes = "truth,predicted\n" + rows(truth="ab", predicted="ab")
    assert "unknown measure" in moe(other_classes, "--moe", tmp_path / "moe.toml").err


def test_the_help_names_every_argument(dpwatch):
    text = dpwatch("moe", "--help").out
    assert "--prevalence P..." in text
    assert "[]" not in text
    assert "<list" not in text
