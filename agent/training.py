"""Train a model from datasets: check them, and hand their rows to `fit_model`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from dpsim import Vessel
from dpsim.parallel import Progress
from weather_data import InputError
from weather_data.clock import to_text
from weather_data.outputs import claim
from weather_data.spans import Span, clip, join

from .advice.advisor import Advisor
from .advice.rule import DEFAULT_CAP
from .dataset.dataset import Dataset, load_dataset
from .drift import INNER_RING
from .predictor import cases
from .predictor.familiarity import unlike
from .predictor.learning import FEWEST_ROWS, INPUTS, Experience, Rows, fit_model
from .predictor.model import BUNDLED_NAME, LARGEST_CAP, MODEL, Model, TrainingLog, save_model
from .predictor.network import ADAPTING, PRESETS, Preset

DatasetOrPath = Dataset | str | Path

_SEEN = "train", "validation", "calibration"


def train(
    datasets: DatasetOrPath | Sequence[DatasetOrPath],
    out: str | Path,
    *,
    preset: str = "default",
    risk: float = DEFAULT_CAP,
    seed: int = 0,
    start_from: str | Path | None = None,
    progress: Progress | None = None,
) -> Advisor:
    """Train on one or more datasets, and write the model to the folder `out`.

    Args:
        datasets: Datasets or their folders. None of their test rows is read.
        out: The folder to write. An earlier model there is replaced, and anything else is refused.
        preset: The kind of network, "default" or "paper".
        risk: The chance of 5 m or more, as a fraction, above which "may leave" is withdrawn.
        seed: The random seed. The same seed gives the same model.
        start_from: A model's folder, or "bundled". Its network is adapted to the datasets, which
            needs fewer rows than a new one does.
        progress: It is called with the epochs done and the epochs in all.

    Returns:
        The advisor that uses the new model.
    """
    if preset not in PRESETS:
        raise InputError(f"There is no preset '{preset}'. Choose from {', '.join(PRESETS)}.")
    if not 0 < risk <= LARGEST_CAP:
        raise InputError(
            f"The risk must be above 0 and at most {LARGEST_CAP}, not {risk:g}. For 5%, give 0.05."
        )
    if seed < 0:
        raise InputError(f"The seed must be a whole number from 0 up, not {seed}.")
    start, settings = (
        (None, PRESETS[preset]) if start_from is None else _starting_point(start_from, preset)
    )
    given = [datasets] if isinstance(datasets, DatasetOrPath) else datasets
    with claim(Path(out), MODEL, overwrite=True):
        opened = [each if isinstance(each, Dataset) else load_dataset(each) for each in given]
        save_model(fit_model(_experience(opened), settings, risk, seed, progress, start), out)
        return Advisor.load(out)


def _starting_point(start_from: str | Path, preset: str) -> tuple[Model, Preset]:
    """Return the model to go on from, and the preset that trains its network further."""
    if preset != "default":
        raise InputError(
            f"The preset '{preset}' cannot take effect, because training from {start_from} keeps "
            "that model's network. Leave out one of the two."
        )
    model = Advisor.load(None if start_from == BUNDLED_NAME else start_from).model
    if model.header.format_version < 3 or model.header.inputs != INPUTS:
        raise InputError(
            f"{start_from} was trained by an earlier dpwatch. It still advises, but training "
            f"cannot start from it. Start from '{BUNDLED_NAME}', or from nothing."
        )
    hidden = tuple(len(bias) for _, bias in model.network.layers[:-1])
    optional = tuple(model.predictor.optional)
    return model, ADAPTING._replace(hidden=hidden, edges=model.header.edges, optional=optional)


def _experience(datasets: list[Dataset]) -> Experience:
    _check_splits_agree(datasets)
    rows = {split: _rows(datasets, split) for split in _SEEN}
    _check_enough(datasets, rows)
    credits = [line for each in datasets for line in each.credits]
    logs = list(_training_logs(datasets))
    return Experience(rows, _stretches(datasets), logs, credits, _vessels(datasets))


def _stretches(datasets: Sequence[Dataset]) -> Iterator[cases.Columns]:
    """Yield each log's minutes for the memory of cases.

    Validation rows stay out of the memory, so that they can be used to judge it.
    """
    logs = [(dataset, log) for dataset in datasets for log in range(len(dataset.logs))]
    for number, (dataset, log) in enumerate(logs):
        stop = max(stop for _, stop in dataset.periods("train") + dataset.periods("calibration"))
        wanted = list(dict.fromkeys([*cases.COLUMNS, *INPUTS, "split", "max_drift"]))
        frame = dataset.minutes(log, stop=stop, columns=wanted)
        usable = frame.pop("split").isin(["train", "calibration"]).to_numpy()
        minutes = {name: frame[name].to_numpy() for name in frame}
        yield minutes | {"usable": usable, "log": np.array(number)}


def _vessels(datasets: Sequence[Dataset]) -> list[Vessel]:
    """Return the vessels of the datasets' logs, each once."""
    vessels: list[Vessel] = []
    for vessel in (Vessel.model_validate(log.vessel) for each in datasets for log in each.logs):
        if not vessels or unlike(vessel, vessels):
            vessels.append(vessel)
    return vessels


def _rows(datasets: Sequence[Dataset], split: str) -> Rows:
    inputs, drift = [], []
    for dataset in datasets:
        frame = dataset.rows(split, [*INPUTS, "max_drift"])
        drift.append(frame.pop("max_drift").to_numpy(np.float32))
        inputs.append(np.ascontiguousarray(frame.to_numpy(np.float32)))
    return np.concatenate(inputs), np.concatenate(drift)


def _check_enough(datasets: Sequence[Dataset], rows: dict[str, Rows]) -> None:
    names = ", ".join(str(each.path) for each in datasets)
    for split, (_, drift) in rows.items():
        if not len(drift):
            raise InputError(f"{names}: there are no {split} rows. Simulate a longer stretch.")
    # Validation chooses the best epoch, which it cannot do from one kind of outcome alone.
    for split, word, fewest in ("train", "training", FEWEST_ROWS), ("validation", "validation", 1):
        beyond = rows[split][1] >= INNER_RING
        for count, side, weather in (
            (beyond.sum(), "5 m or more", "rougher"),
            ((~beyond).sum(), "under 5 m", "calmer"),
        ):
            if count < fewest:
                raise InputError(
                    f"{names}: {count} {word} rows are followed by a drift of {side}, and a model "
                    f"needs {fewest} or more to find where the limit lies. Simulate a longer "
                    f"stretch, or one with some {weather} weather throughout."
                )


def _seen(dataset: Dataset, splits: Sequence[str]) -> Iterator[tuple[int, list[Span]]]:
    """Yield each log's number, and its time in `splits`."""
    periods = join(span for split in splits for span in dataset.periods(split))
    for number, log in enumerate(dataset.logs):
        yield number, clip(periods, log.start, log.stop)


def _check_splits_agree(datasets: Sequence[Dataset]) -> None:
    """Refuse to train on any dataset's test weather, as even another seed has the same storms."""
    if not datasets:
        raise InputError("Name at least one dataset to train on.")
    for held in datasets:
        for number, tested in _seen(held, ["test"]):
            for other in datasets:
                for log in _training_logs([other]):
                    shared = [part for span in tested for part in clip(log.spans, *span)]
                    if shared and log.weather == held.logs[number].weather:
                        raise InputError(
                            f"{other.path} trains on the weather from {to_text(shared[0][0])}, "
                            f"which {held.path} keeps for testing. Build it again with "
                            f"--splits-from {held.path}."
                        )


def _training_logs(datasets: Sequence[Dataset]) -> Iterator[TrainingLog]:
    for dataset in datasets:
        for number, spans in _seen(dataset, _SEEN):
            log = dataset.logs[number]
            yield TrainingLog(
                identity=log.identity,
                weather=log.weather,
                scenario=log.scenario["name"],
                seed=log.seed,
                spans=spans,
            )
