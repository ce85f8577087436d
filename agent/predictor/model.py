"""A stored model: a folder of plain arrays, with JSON beside them."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from dpsim import Vessel
from dpsim.settings import Settings, validate
from icm import ICM
from weather_data import InputError
from weather_data.outputs import Format, Kind, replacing
from weather_data.spans import Span

from .network import Network

FORMAT = Format("model", 1)
HEADER, WEIGHTS, MEMORY, CASES = FILES = "model.json", "weights.npz", "memory.npz", "cases.npz"
MODEL = Kind("model", files=FILES)
BUNDLED = Path(__file__).with_name("bundled_model")
LARGEST_CAP = 0.5

_AGAIN = "Train the model again."


class TrainingLog(Settings):
    identity: str
    weather: str  # digest of the records
    scenario: str
    seed: int
    spans: list[Span]  # the time that training, validation and calibration saw


class Header(Settings):
    format: str
    format_version: int
    preset: str
    seed: int
    risk: float = Field(gt=0, le=LARGEST_CAP)  # "may leave" is withdrawn above it
    inputs: list[str]  # the network's features, in order
    likeness: list[str]  # the features by which cases are alike
    settings_seen: dict[str, tuple[float, float]]  # outside these ranges all is unfamiliar
    vessels: list[Vessel]
    logs: list[TrainingLog]
    rows: dict[str, int]  # by split
    validation_losses: list[float]  # by epoch
    credits: list[str]
    checksums: dict[str, str] = Field({})


class CaseBook(NamedTuple):
    """What is shown of each case. A case's id in the certainty memory is its `id` here."""

    id: NDArray[np.int64]  # rising
    log: NDArray[np.int64]  # index into the header's logs
    tick: NDArray[np.int64]
    weather: NDArray[np.float32]  # (cases, 4): wind speed, Hs, Tp, current speed
    drift_next: NDArray[np.float32]  # (cases, 15)


@dataclass(frozen=True)
class Model:
    header: Header
    network: Network
    memory: ICM
    book: CaseBook


def particulars(vessel: Vessel | dict[str, Any]) -> dict[str, Any]:
    """All of a vessel that bears on how it behaves, so that renaming one keeps its model."""
    fields = Vessel.model_validate(vessel).model_dump(mode="json", exclude={"name", "estimated"})
    return fields | {"thrusters": [each | {"name": ""} for each in fields["thrusters"]]}


def save_model(model: Model, path: str | Path) -> None:
    """Write the folder `path`, in place of an earlier model."""
    with replacing(path, MODEL, overwrite=True) as folder:
        np.savez_compressed(folder / WEIGHTS, allow_pickle=False, **model.network.arrays())
        np.savez_compressed(folder / CASES, allow_pickle=False, **model.book._asdict())
        model.memory.save(folder / MEMORY)
        checksums = {name: _checksum(folder / name) for name in (WEIGHTS, MEMORY, CASES)}
        header = model.header.model_copy(update={"checksums": checksums})
        (folder / HEADER).write_text(header.model_dump_json(indent=1) + "\n", encoding="utf-8")


def load_model(path: str | Path) -> Model:
    path = Path(path)
    if not (path / HEADER).is_file():
        cause = f"has no {HEADER}" if path.exists() else "does not exist"
        raise InputError(f"{path} {cause}. Name a folder that `dpwatch train` wrote.")
    try:
        fields = json.loads((path / HEADER).read_text(encoding="utf-8-sig"))
    except ValueError:
        raise InputError(f"{path / HEADER} is damaged. {_AGAIN}") from None
    FORMAT.check(fields, path)
    header = validate(fields, Header, str(path / HEADER))
    for name in WEIGHTS, MEMORY, CASES:
        if not (path / name).is_file() or _checksum(path / name) != header.checksums.get(name):
            raise InputError(f"{path / name} is missing or damaged. {_AGAIN}")
    with np.load(path / WEIGHTS) as weights, np.load(path / CASES) as cases:
        network, book = Network.from_arrays(weights), CaseBook(**cases)
    try:
        memory = ICM.load(path / MEMORY)
    except ValueError as error:
        raise InputError(str(error)) from None
    widths = len(network.scaling.centre), memory.n_features_in_
    if widths != (len(header.inputs), len(header.likeness)) or book.log.max() >= len(header.logs):
        raise InputError(f"{path}: {HEADER} and the arrays do not belong together. {_AGAIN}")
    return Model(header, network, memory, book)


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
