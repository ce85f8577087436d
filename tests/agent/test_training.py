import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit, softmax

import agent
import dpsim
from agent.dataset.splits import Period
from agent.drift import CLASS_EDGES, EDGES, class_probabilities
from agent.predictor import fitting, learning
from agent.predictor.model import FILES, HEADER
from agent.predictor.network import PRESETS, Network, Scaling
from weather_data import InputError, Weather
from weather_data.clock import HOUR

STORED = Path(__file__).with_name("stored_model_v1")
FLEET = STORED.with_name("stored_model_v3")


def examples(count, seed):
    """Drift is 5 m or more with the chance expit(2 x), x being the first feature."""
    random = np.random.default_rng(seed)
    features = random.normal(size=(count, 3)).astype(np.float32)
    beyond = random.random(count) < expit(2 * features[:, 0])
    return fitting.Examples(features, np.where(beyond, 7, 1.2).astype(np.float32))


@pytest.mark.parametrize("name", PRESETS)
def test_numpy_gives_what_keras_gives(name):
    features = examples(300, 0).features
    model, scaling = fitting.build(3, PRESETS[name].hidden, 3, seed=1), Scaling.fit(features)
    random = np.random.default_rng(0)
    model.set_weights([w + random.normal(0, 0.05, w.shape) for w in model.get_weights()])
    expected = softmax(np.asarray(model(scaling.apply(features))), axis=1)
    network = Network.from_arrays(fitting.export(model, scaling).arrays())
    assert expected.std(axis=0).min() > 1e-3
    np.testing.assert_allclose(network.probabilities(features), expected, atol=1e-5)


def test_the_paper_preset_is_the_papers_network():
    layers = fitting.build(60, PRESETS["paper"].hidden, 3, seed=0).layers
    shape = [(layer.units, layer.activation.__name__) for layer in layers]
    assert shape == [(1536, "relu"), (256, "relu"), (64, "relu"), (3, "linear")]


def test_training_is_seeded_and_learns_true_chances_although_it_favours_lively_rows():
    preset = PRESETS["default"]._replace(epochs=4)
    data = examples(20_000, 0), examples(2000, 1)
    one, again, other = (fitting.fit_network(*data, preset, seed) for seed in (0, 0, 1))
    assert one.losses == again.losses != other.losses
    features = examples(1000, 2).features
    risk = 1 - class_probabilities(one.network.probabilities(features), EDGES)[:, 0]
    assert np.abs(risk - expit(2 * features[:, 0])).mean() < 0.04


def test_training_stops_early_and_keeps_the_best_epoch():
    steps, validation = [], examples(2000, 1)
    preset = PRESETS["default"]._replace(epochs=100)
    network, losses = fitting.fit_network(
        examples(40, 0), validation, preset, progress=lambda *step: steps.append(step)
    )
    assert len(losses) == np.argmin(losses) + 9 < 100
    assert steps[-1] == (100, 100)
    stated = class_probabilities(network.probabilities(validation.features), EDGES)
    loss = -np.log(np.where(validation.max_drift < 5, stated[:, 0], stated[:, 1]) + 1e-9).mean()
    assert loss == pytest.approx(min(losses), rel=0.15) and loss < losses[-1]


def test_calibration_mends_an_overconfident_network():
    identity = Scaling(np.full(3, 1e3), np.zeros(3), np.full(3, 1e3))
    kernel = np.zeros((3, 3))
    kernel[0, 1:] = 6  # three times the true slope
    network = Network(identity, ((kernel, np.array([0, 0, -30])),), np.arange(3), np.eye(2)[[0, 0]])
    calibrated = learning.calibrated(network, CLASS_EDGES, *examples(50_000, 0))
    np.testing.assert_allclose(calibrated.calibration, [[1 / 3, 0], [1, 0]], atol=0.04)


@pytest.fixture(scope="module")
def trained(small_dataset, tmp_path_factory):
    path = tmp_path_factory.mktemp("trained") / "model"
    agent.train(small_dataset, path, risk=0.02)
    return path


def test_a_model_of_one_week_is_safe_on_the_days_after(trained, small_dataset):
    advisor = agent.Advisor.load(trained)
    advice, rows = advisor.advise_rows(small_dataset), small_dataset.rows()
    unseen = rows["split"].isin(["validation", "test"])
    assert advice["risk"][advice["may_leave"]].max() <= 0.02
    assert (advice["may_leave"] & unseen).sum() > 100
    assert (rows["label"][advice["may_leave"] & unseen] != "<5m").mean() < 0.02
    remembered = rows.set_index("tick")["split"][advisor.model.memory.tick]
    assert set(remembered) == {"train", "calibration"}


def test_the_command_trains_the_same_model_and_overwrites_only_when_told(
    dpwatch, trained, small_dataset, tmp_path
):
    out = shutil.copytree(STORED, tmp_path / "mödel one")
    arguments = "train", small_dataset.path, "--out", out, "--risk", 0.02
    assert "--overwrite" in dpwatch(*arguments).err
    assert "risk of 2%" in dpwatch(*arguments, "--overwrite").out
    assert agent.Advisor.load(out).digest == agent.Advisor.load(trained).digest


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [("--risk", 5, "give 0.05"), ("--risk", "nan", "above 0"), ("--preset", "x", "default, paper")],
)
def test_bad_options_are_refused(dpwatch, small_dataset, tmp_path, option, value, message):
    outcome = dpwatch("train", small_dataset.path, "--out", tmp_path / "model", option, value)
    assert outcome.code and message in outcome.err
    assert not list(tmp_path.iterdir())


def test_a_folder_of_other_files_is_never_replaced(small_dataset, tmp_path):
    (tmp_path / "notes.txt").write_text("mine", encoding="utf-8")
    with pytest.raises(InputError, match="is not a dpwatch model"):
        agent.train(small_dataset, tmp_path)


@pytest.mark.parametrize("edit", [{"risk": 0.5}, {"risk": 0.5, "format_version": 1}, {"seed": 1}])
def test_a_plausible_edit_of_a_new_models_header_is_refused(trained, tmp_path, edit):
    file = shutil.copytree(trained, tmp_path / "model") / HEADER
    fields = json.loads(file.read_bytes())
    file.write_text(json.dumps(fields, sort_keys=True), encoding="utf-8")
    assert agent.Advisor.load(file.parent).risk == 0.02
    file.write_text(json.dumps(fields | edit), encoding="utf-8")
    with pytest.raises(InputError, match=r"model\.json is damaged, or was edited"):
        agent.Advisor.load(file.parent)


def test_the_precision_in_keras_json_does_not_change_the_model(trained, small_dataset, tmp_path):
    (tmp_path / "keras.json").write_text('{"floatx": "float16"}', encoding="utf-8")
    command = [sys.executable, "-m", "ui.cli", "train", small_dataset.path, "--risk=0.02"]
    environment = os.environ | {"KERAS_HOME": str(tmp_path)}
    subprocess.run([*command, "--out", tmp_path / "model"], env=environment, check=True)
    assert agent.Advisor.load(tmp_path / "model").digest == agent.Advisor.load(trained).digest


def test_a_loss_that_is_not_a_number_stops_the_training():
    diverging = PRESETS["default"]._replace(learning_rate=1e30)
    with pytest.raises(InputError, match="is not a number"):
        fitting.fit_network(examples(400, 0), examples(100, 1), diverging)


def test_validation_rows_that_are_all_quiet_are_refused(small_log, small_dataset, tmp_path):
    hourly = small_dataset.rows().set_index("tick")["max_drift"].rolling(180).max()
    calm = int(hourly.idxmin())
    splits = [
        Period(small_log.start, calm - 6 * HOUR, "train"),
        Period(calm - 3 * HOUR, calm, "validation"),
        Period(calm + HOUR, calm + 5 * HOUR, "calibration"),
        Period(calm + 6 * HOUR, small_log.stop, "train"),
    ]
    dataset = agent.build_dataset(small_log, tmp_path / "set", splits=splits)
    with pytest.raises(InputError, match=r"0 validation rows .* 5 m or more"):
        agent.train(dataset, tmp_path / "model")


def test_a_dataset_without_drift_is_refused(tmp_path):
    calm = Weather.steady(wind_speed=3, wave_height=0.3, days=1)
    dataset = agent.build_dataset(dpsim.simulate(tmp_path / "log", weather=calm), tmp_path / "set")
    with pytest.raises(InputError, match=r"0 training rows .* rougher weather"):
        agent.train(dataset, tmp_path / "model")


def test_another_seed_of_the_test_weather_is_refused(small_dataset, tmp_path):
    log = dpsim.simulate(tmp_path / "log", start="2009-12-19", days=2, seed=5)
    with pytest.raises(InputError, match=r"keeps for testing.*--splits-from"):
        agent.train([small_dataset, agent.build_dataset(log, tmp_path / "set")], tmp_path / "model")


def test_training_goes_on_from_another_model(dpwatch, small_dataset, tmp_path):
    out = tmp_path / "model"
    assert (
        "adapted" in dpwatch("train", small_dataset.path, "--out", out, "--start-from", FLEET).out
    )
    start, adapted = (agent.Advisor.load(path).model for path in (FLEET, out))
    before, after = (each.network.layers[0][0].ravel() for each in (start, adapted))
    assert 0.9 < np.corrcoef(before, after)[0, 1] < 1
    assert adapted.header.optional == start.header.optional != ()
    assert adapted.header.logs[-1] == start.header.logs[0]
    supply = dpsim.load_vessel("supply")
    assert adapted.unfamiliar_vessel(supply) and not start.unfamiliar_vessel(supply)
    assert not adapted.unfamiliar_vessel(dpsim.load_vessel())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--start-from", FLEET, "--preset", "paper"], "cannot take effect"),
        (["--start-from", STORED], "earlier dpwatch"),
        (["--start-from", "nowhere"], "does not exist"),
    ],
)
def test_a_start_that_cannot_be_used_is_refused(dpwatch, small_dataset, tmp_path, options, message):
    outcome = dpwatch("train", small_dataset.path, "--out", tmp_path / "model", *options)
    assert outcome.code and message in outcome.err


@pytest.mark.parametrize(
    ("version", "when_stored"),
    [
        (1, [0.298581, 0.260180, 0.441239]),
        (2, [0.300182, 0.530424, 0.169394]),
        (3, [0.513712, 0.321660, 0.164628]),
    ],
)
def test_a_stored_model_opens_whole(on_station, version, when_stored):
    advisor, run = agent.Advisor.load(STORED.with_name(f"stored_model_v{version}")), on_station()
    model = advisor.model
    assert model.header.format_version == version
    bands = model.bands(dict.fromkeys(model.header.inputs, np.ones(1)))
    stated = class_probabilities(bands, model.header.edges)
    np.testing.assert_allclose(stated[0], when_stored, rtol=1e-5)
    known = model.header.model_copy(update={"vessels": [run.vessel.model_dump()]})
    advice = agent.Advisor(replace(model, header=known)).advise(run, run.stop - 1)
    assert advice.cases and all(len(case.drift_next) == 15 for case in advice.cases)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("harm", ["missing", "empty", "truncated"])
def test_a_damaged_model_gets_one_message_that_names_the_file(tmp_path, name, harm):
    file = shutil.copytree(STORED, tmp_path / "model") / name
    file.write_bytes(file.read_bytes()[: 200 * (harm == "truncated")])
    if harm == "missing":
        file.unlink()
    with pytest.raises(InputError, match=name):
        agent.Advisor.load(tmp_path / "model")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"format_version": 4}, "Upgrade dpwatch"),
        ({"format_version": 2}, "model.json is damaged"),
        ({"format": "dpwatch log"}, "not a dpwatch model"),
        ({"risk": 5}, "risk"),
        ({"inputs": ["wind_speed"]}, "do not belong together"),
        ({"logs": []}, "do not belong together"),
        ({"vessels": [{}]}, "vessels"),
        ({"settings_seen": {"moon_phase": [0, 1]}}, "moon_phase"),
    ],
)
def test_a_foreign_newer_or_edited_header_is_refused(tmp_path, fields, message):
    file = shutil.copytree(STORED, tmp_path / "model") / HEADER
    file.write_text(json.dumps(json.loads(file.read_bytes()) | fields), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        agent.Advisor.load(tmp_path / "model")


def test_a_model_of_the_track_position_needs_no_other_channel(
    dpwatch, trained, small_dataset, small_log, tmp_path
):
    command = "train", small_dataset.path, "--track", "position", "--out", tmp_path / "model"
    assert "cannot start from" in dpwatch(*command, "--start-from", "bundled").err
    assert dpwatch(*command).code == 0
    advisor, position = (
        agent.Advisor.load(tmp_path / "model"),
        agent.load_dataset(small_dataset, "position"),
    )
    assert advisor.model.header.inputs == position.features
    advice, passed = advisor.advise_rows(position), position.rows()["label"] != "<5m"
    assert advice["may_leave"].mean() > 0.2 and passed[advice["may_leave"]].mean() < 0.02
    assert advice["risk"][passed].mean() > 5 * advice["risk"][~passed].mean()
    for tick in advice["tick"][[advice["risk"].idxmin(), advice["risk"].idxmax()]]:
        assert advisor.advise(small_log, tick).reason
    with pytest.raises(InputError, match="needs all sensors"):
        agent.Advisor.load(trained).advise_rows(position)


def test_a_dataset_that_is_split_by_vessel_trains_for_a_fleet_without_its_test_vessels(
    tmp_path, monkeypatch
):
    monkeypatch.setitem(PRESETS, "default", PRESETS["default"]._replace(epochs=6))
    default, logs = dpsim.load_vessel(), []
    for day, bandwidth in zip((16, 17, 17, 25), (0.08, 0.09, 0.1, 0.11), strict=True):
        vessel = default.model_copy(update={"bandwidth": bandwidth})
        start = f"2009-12-{day}"
        logs.append(dpsim.simulate(tmp_path / str(bandwidth), vessel=vessel, start=start, days=2))
    splits = ["train", "validation", "calibration", "test"]
    fleet = agent.build_dataset(logs, tmp_path / "fleet", vessel_splits=splits)
    advisor = agent.train(fleet, tmp_path / "model")
    header = advisor.model.header
    assert (header.fleet.size, header.fleet.traits["bandwidth"]) == (3, (0.08, 0.1))
    assert set(advisor.model.memory.log) == {0, 2}
    assert advisor.advise_rows(fleet, "test")["may_leave"].any()
