"""Train a model from datasets: its network, the calibration and the certainty memory."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dpsim import Vessel
from dpsim.parallel import Progress
from icm import fit_logistic
from weather_data import InputError
from weather_data.clock import to_text
from weather_data.outputs import claim
from weather_data.spans import Span, clip, join

from . import features
from .advice.advisor import Advisor
from .advice.rule import DEFAULT_CAP
from .dataset.dataset import Dataset, load_dataset
from .drift import HORIZON, INNER_RING, drift_band
from .predictor import cases
from .predictor.familiarity import unlike
from .predictor.memory import remember
from .predictor.model import (
    FORMAT,
    LARGEST_CAP,
    MODEL,
    Header,
    Model,
    TrainingLog,
    save_model,
)
from .predictor.network import PRESETS, Network
from .predictor.predictor import Predictor

DatasetOrPath = Dataset | str | Path
Rows = tuple[NDArray[np.float32], NDArray[np.float32]]  # The inputs, and the drift that followed.

# Depth bears on no load, and would only tell the network which site it is at.
INPUTS = [name for name in features.NAMES if name != "depth"]
_SETTINGS = "gain", "power_share"
_SEEN = "train", "validation", "calibration"
_FEWEST_ROWS = 4 * HORIZON  # So many are needed on each side of 5 m.


def train(
    datasets: DatasetOrPath | Sequence[DatasetOrPath],
    out: str | Path,
    *,
    preset: str = "default",
    risk: float = DEFAULT_CAP,
    seed: int = 0,
    progress: Progress | None = None,
) -> Advisor:
    """Train on one or more datasets, and write the model to the folder `out`.

    Args:
        datasets: Datasets or their folders. None of their test rows is read.
        out: The folder to write. An earlier model there is replaced, and anything else is refused.
        preset: The kind of network, "default" or "paper".
        risk: The chance of 5 m or more, as a fraction, above which "may leave" is withdrawn.
        seed: The random seed. The same seed gives the same model.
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
    given = [datasets] if isinstance(datasets, DatasetOrPath) else datasets
    with claim(Path(out), MODEL, overwrite=True):
        opened = [each if isinstance(each, Dataset) else load_dataset(each) for each in given]
        save_model(_fitted(opened, preset, risk, seed, progress), out)
        return Advisor.load(out)


def _fitted(
    opened: list[Dataset], preset: str, risk: float, seed: int, progress: Progress | None
) -> Model:
    _check_splits_agree(opened)
    rows = {split: _rows(opened, split) for split in _SEEN}
    _check_enough(opened, rows)

    from .predictor.fitting import Examples, fit_network

    edges = PRESETS[preset].edges
    examples = Examples(*rows["train"]), Examples(*rows["validation"])
    network, losses = fit_network(*examples, PRESETS[preset], seed, progress)
    network = calibrated(network, edges, *rows["calibration"])
    settings = {name: rows["train"][0][:, INPUTS.index(name)] for name in _SETTINGS}
    header = Header(
        **FORMAT.stamp(),
        preset=preset,
        seed=seed,
        risk=risk,
        inputs=INPUTS,
        edges=edges,
        settings_seen={name: (each.min(), each.max()) for name, each in settings.items()},
        vessels=_vessels(opened),
        logs=list(_training_logs(opened)),
        rows={split: len(drift) for split, (_, drift) in rows.items()},
        validation_losses=losses,
        credits=list(dict.fromkeys(line for each in opened for line in each.credits)),
    )
    memory = remember(Predictor(network, INPUTS, edges), _stretches(opened), seed)
    return Model(header, network, memory)


def calibrated(
    network: Network,
    edges: Sequence[float],
    inputs: NDArray[np.float32],
    drift: NDArray[np.float32],
) -> Network:
    """Return `network` with the log-odds at each of its `edges` calibrated by Platt scaling.

    `inputs` are rows of features, and `drift` is the largest drift (m) that followed each. Log-odds
    with few rows on either side of their edge are left as they are.
    """
    odds, label = network.log_odds(inputs), drift_band(drift, edges)
    calibration = network.calibration.copy()
    for level in range(len(calibration)):
        reached = label >= level
        beyond = label[reached] > level
        if min(beyond.sum(), (~beyond).sum()) >= _FEWEST_ROWS:
            weight = np.full(len(beyond), 1 / HORIZON)  # This many rows share each outcome.
            calibration[level] = fit_logistic(odds[reached, level], beyond, weight, (1.0, 0.0), 1.0)
    return replace(network, calibration=calibration)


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
    for split, word, fewest in ("train", "training", _FEWEST_ROWS), ("validation", "validation", 1):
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
