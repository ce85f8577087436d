"""Train a model from datasets: check them, and hand their rows to `fit_model`."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dpsim import Vessel
from dpsim.parallel import Progress
from weather_data import InputError
from weather_data.clock import to_text
from weather_data.outputs import claim
from weather_data.spans import Span, clip, join

from .advice.advisor import Advisor
from .advice.verdict import DEFAULT_CAP
from .dataset.dataset import Dataset, load_dataset
from .dataset.header import LogRecord
from .drift import INNER_RING
from .features.groups import NEEDS
from .predictor import cases
from .predictor.familiarity import trait_ranges, unlike
from .predictor.learning import FEWEST_ROWS, INPUTS, Experience, Rows, fit_model
from .predictor.model import (
    BUNDLED_NAME,
    LARGEST_CAP,
    MODEL,
    FleetRecord,
    Model,
    TrainingLog,
    save_model,
)
from .predictor.network import ADAPTING, PRESETS, Preset
from .predictor.predictor import withheld

DatasetOrPath = Dataset | str | Path

_SEEN = "train", "validation", "calibration"


class _LogTime(NamedTuple):
    """Some `spans` of the log with this `number` in `dataset`."""

    dataset: Dataset
    number: int
    spans: list[Span]

    @property
    def record(self) -> LogRecord:
        return self.dataset.logs[self.number]


def train(
    datasets: DatasetOrPath | Sequence[DatasetOrPath],
    out: str | Path,
    *,
    track: str | None = None,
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
        track: "all" or "position", as for `load_dataset`. The model takes that track's features.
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
        opened = [load_dataset(each, track) for each in given]
        _check_tracks(opened, start_from)
        experience = _experience(opened, _inputs(opened, start), sum(settings.optional))
        save_model(fit_model(experience, settings, risk, seed, progress, start), out)
        return Advisor.load(out)


def _starting_point(start_from: str | Path, preset: str) -> tuple[Model, Preset]:
    """Return the model to go on from, and the preset that trains its network further."""
    if preset != "default":
        raise InputError(
            f"The preset '{preset}' cannot take effect, because training from {start_from} keeps "
            "that model's network. Leave out one of the two."
        )
    model = Advisor.load(None if start_from == BUNDLED_NAME else start_from).model
    if (old := model.header.format_version < 3) or model.header.inputs != INPUTS:
        raise InputError(
            f"{start_from} was trained {'by an earlier dpwatch' if old else 'on fewer sensors'}. "
            f"It still advises, but training cannot start from it. Start from '{BUNDLED_NAME}', or "
            "from nothing."
        )
    hidden = tuple(len(bias) for _, bias in model.network.layers[:-1])
    optional = tuple(model.predictor.optional)
    return model, ADAPTING._replace(hidden=hidden, edges=model.header.edges, optional=optional)


def _check_tracks(datasets: Sequence[Dataset], start_from: str | Path | None) -> None:
    tracks = {each.track for each in datasets}
    if len(tracks) > 1:
        raise InputError("The datasets are open on different tracks. Name one with `track`.")
    if start_from is not None and "position" in tracks:
        raise InputError(
            "A model is adapted with all its features, so training on the track 'position' cannot "
            f"start from {start_from}. Leave out one of the two."
        )


def _inputs(datasets: Sequence[Dataset], start: Model | None) -> list[str]:
    """Name the network's features: those of the model that it starts from, or all that are had."""
    common = [name for name in INPUTS if all(name in each.features for each in datasets)]
    if start is None:
        return common
    optional = sum(start.predictor.optional)
    if needed := [name for name in INPUTS if name not in common and not NEEDS[name] & optional]:
        raise InputError(
            f"The model to start from needs {needed[0]}, which this ship's channels do not give. "
            f"Start from '{BUNDLED_NAME}', or from nothing."
        )
    return INPUTS


def _experience(datasets: list[Dataset], inputs: list[str], optional: int) -> Experience:
    _check_splits_agree(datasets)
    rows = {split: _rows(datasets, split, inputs, optional) for split in _SEEN}
    _check_enough(datasets, rows)
    credits = [line for each in datasets for line in each.credits]
    seen = list(_logs_in(datasets, _SEEN))
    logs = [_training_log(each) for each in seen]
    experience = Experience(rows, _stretches(seen, inputs), logs, credits, inputs=inputs)
    vessels = [Vessel.model_validate(each.record.vessel) for each in seen]
    if any(each.split_by_vessel for each in datasets):
        fleet = [each for each in vessels if not each.unknown]
        return experience._replace(fleet=FleetRecord(size=len(fleet), traits=trait_ranges(fleet)))
    return experience._replace(vessels=_distinct(vessels))


def _stretches(logs: Sequence[_LogTime], inputs: Sequence[str]) -> Iterator[cases.Columns]:
    """Yield each log's minutes for the memory of cases.

    Validation rows stay out of the memory, so that they can be used to judge it.
    """
    wanted = list(dict.fromkeys([*cases.COLUMNS, *inputs, "lacking", "split", "max_drift"]))
    for number, (dataset, log, spans) in enumerate(logs):
        frame = dataset.minutes(log, stop=spans[-1][1], columns=wanted)
        usable = frame.pop("split").isin(["train", "calibration"]).to_numpy()
        minutes = {name: frame[name].to_numpy() for name in frame}
        yield minutes | {"usable": usable, "log": np.array(number)}


def _distinct(vessels: Iterable[Vessel]) -> list[Vessel]:
    """Return each of `vessels` once."""
    found: list[Vessel] = []
    for vessel in vessels:
        if not found or unlike(vessel, found):
            found.append(vessel)
    return found


def _rows(datasets: Sequence[Dataset], split: str, names: Sequence[str], optional: int) -> Rows:
    """Return the rows that have the features `names`, but for those of the `optional` groups."""
    inputs, drift = [], []
    for dataset in datasets:
        frame = dataset.rows(split, [*names, "lacking", "max_drift"])
        if dataset.real_ship:
            excused = withheld(names, frame["lacking"].to_numpy() & np.uint8(optional))
            frame = frame[(frame[names].notna() | excused).all(axis=1)]
        drift.append(frame.pop("max_drift").to_numpy(np.float32))
        inputs.append(np.ascontiguousarray(frame.to_numpy(np.float32)))
    return np.concatenate(inputs), np.concatenate(drift)


def _check_enough(datasets: Sequence[Dataset], rows: dict[str, Rows]) -> None:
    names = ", ".join(str(each.path) for each in datasets)
    real = all(each.real_ship for each in datasets)
    more = "Import more time on station" if real else "Simulate a longer stretch"
    for split, (_, drift) in rows.items():
        if not len(drift):
            raise InputError(
                f"{names}: there are no {split} rows. {more}, and build the dataset without "
                "--test-only."
            )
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
                    f"needs {fewest} or more to find where the limit lies. {more}, with "
                    f"some {weather} weather throughout."
                )


def _logs_in(datasets: Sequence[Dataset], splits: Sequence[str]) -> Iterator[_LogTime]:
    """Yield each log that has some time in `splits`."""
    for dataset in datasets:
        for number, log in enumerate(dataset.logs):
            periods = dataset.header.periods_of(number)
            chosen = join((start, stop) for start, stop, split in periods if split in splits)
            if spans := clip(chosen, log.start, log.stop):
                yield _LogTime(dataset, number, spans)


def _check_splits_agree(datasets: Sequence[Dataset]) -> None:
    """Refuse to train on any dataset's test weather, as even another seed has the same storms."""
    if not datasets:
        raise InputError("Name at least one dataset to train on.")
    for held, seen in itertools.product(_logs_in(datasets, ["test"]), _logs_in(datasets, _SEEN)):
        shared = [part for span in held.spans for part in clip(seen.spans, *span)]
        if shared and seen.record.weather == held.record.weather:
            raise InputError(
                f"{seen.dataset.path} trains on the weather from {to_text(shared[0][0])}, "
                f"which {held.dataset.path} keeps for testing. Build it again with "
                f"--splits-from {held.dataset.path}."
            )


def _training_log(seen: _LogTime) -> TrainingLog:
    log = seen.record
    return TrainingLog(
        identity=log.identity,
        weather=log.weather,
        scenario=log.scenario_name,
        seed=log.seed or 0,
        spans=seen.spans,
    )
