"""Store and load a model, which is a folder of plain arrays with a JSON header beside them."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from dpsim import Vessel
from dpsim.log.documents import digest, seal
from dpsim.settings import Settings, validate
from weather_data import InputError
from weather_data.outputs import Format, Kind, replacing
from weather_data.spans import Span

from ..drift import CLASS_EDGES
from ..features.groups import Group
from .familiarity import outside_fleet, unlike
from .memory import Memory
from .network import Network
from .predictor import Predictor

FORMAT = Format("model", 3)
HEADER, WEIGHTS, MEMORY, CASES = FILES = "model.json", "weights.npz", "memory.npz", "cases.npz"
MODEL = Kind("model", files=FILES)
BUNDLED = Path(__file__).with_name("bundled_model")
BUNDLED_NAME = "bundled"  # stands for the bundled model wherever a model's path is expected
LARGEST_CAP = 0.5

_AGAIN = "Train the model again."


class TrainingLog(Settings):
    """A log that a model learned from.

    `weather` is the digest of its records, and `spans` are the ticks that training, validation and
    calibration saw.
    """

    identity: str
    weather: str
    scenario: str
    seed: int
    spans: list[Span]


class FleetRecord(Settings):
    """The fleet that a model learned from: how many vessels, and the range of each trait."""

    size: int
    traits: dict[str, tuple[float, float]]


class Header(Settings):
    """The content of `model.json`, apart from that file's own checksum.

    Attributes:
        risk: The chance of 5 m or more, as a fraction, above which "may leave" is withdrawn.
        inputs: The network's features, in order.
        edges: The edges of its bands of drift, in metres.
        optional: The names of the groups of channels that it was trained to do without.
        likeness: In formats 1 and 2, the features by which similar cases are found.
        settings_seen: The range of each setting in training. Outside it, all is unfamiliar.
        vessels, fleet: The vessels that it was trained for, or else the fleet it was trained on.
        rows: The number of rows in each split.
        validation_losses: The log-loss after each epoch.
        checksums: The SHA-256 of each of the other files.
    """

    format: str
    format_version: int
    preset: str
    seed: int
    risk: float = Field(gt=0, le=LARGEST_CAP)
    inputs: list[str]
    edges: tuple[float, ...] = CLASS_EDGES
    optional: tuple[str, ...] = ()
    likeness: list[str] = Field([])
    settings_seen: dict[str, tuple[float, float]]
    vessels: list[Vessel]
    fleet: FleetRecord | None = None
    logs: list[TrainingLog]
    rows: dict[str, int]
    validation_losses: list[float]
    credits: list[str]
    checksums: dict[str, str] = Field({})


@dataclass(frozen=True)
class Model:
    """All that a model folder holds."""

    header: Header
    network: Network
    memory: Memory

    @property
    def predictor(self) -> Predictor:
        """The network with the meaning of its inputs and outputs, without the memory of cases."""
        optional = [Group[name] for name in self.header.optional]
        return Predictor(self.network, self.header.inputs, self.header.edges, optional)

    def bands(self, minutes: Mapping[str, NDArray[Any]]) -> NDArray[np.float32]:
        """Return the chance of each band of drift at `minutes`, as `Predictor.bands` does."""
        return self.predictor.bands(minutes)

    def unfamiliar_vessel(self, vessel: Vessel | dict[str, Any]) -> str | None:
        """Return why `vessel` is outside what the model was trained on, or None if she is not."""
        described = Vessel.model_validate(vessel)
        if self.header.fleet:
            return outside_fleet(described, self.header.fleet.traits)
        return unlike(described, [Vessel.model_validate(each) for each in self.header.vessels])


def save_model(model: Model, path: str | Path) -> None:
    """Write `model` to the folder `path`, in place of an earlier model but of nothing else."""
    with replacing(path, MODEL, overwrite=True) as folder:
        np.savez_compressed(folder / WEIGHTS, allow_pickle=False, **model.network.arrays())
        model.memory.save(folder / MEMORY, folder / CASES)
        checksums = {name: _checksum(folder / name) for name in (WEIGHTS, MEMORY, CASES)}
        fields = model.header.model_dump(mode="json") | FORMAT.stamp() | {"checksums": checksums}
        (folder / HEADER).write_text(json.dumps(seal(fields), indent=1) + "\n", encoding="utf-8")


def load_model(path: str | Path) -> Model:
    """Read the model in the folder `path`. A file that is damaged or was edited is refused."""
    path = Path(path)
    if not (path / HEADER).is_file():
        cause = f"has no {HEADER}" if path.exists() else "does not exist"
        raise InputError(f"{path} {cause}. Name a folder that `dpwatch train` wrote.")
    try:
        fields = json.loads((path / HEADER).read_text(encoding="utf-8-sig"))
    except ValueError:
        raise InputError(f"{path / HEADER} is damaged. {_AGAIN}") from None
    FORMAT.check(fields, path)
    checksum = fields.pop("checksum", None)  # Format version 1 has none.
    if (checksum or fields["format_version"] > 1) and checksum != digest(fields):
        raise InputError(f"{path / HEADER} is damaged, or was edited. {_AGAIN}")
    header = validate(fields, Header, str(path / HEADER))
    for name in WEIGHTS, MEMORY, CASES:
        if not (path / name).is_file() or _checksum(path / name) != header.checksums.get(name):
            raise InputError(f"{path / name} is missing or damaged. {_AGAIN}")
    with np.load(path / WEIGHTS) as weights:
        network = Network.from_arrays(weights)
    if header.format_version < 3:
        memory = Memory.migrated(path / MEMORY, path / CASES, header.likeness)
    else:
        memory = Memory.load(path / MEMORY, path / CASES)
    widths = len(network.scaling.centre), len(network.calibration), memory.features.shape[1]
    expected = len(header.inputs) + len(header.optional), len(header.edges), len(memory.names)
    if widths != expected or memory.log.max() >= len(header.logs):
        raise InputError(f"{path}: {HEADER} and the arrays do not belong together. {_AGAIN}")
    return Model(header, network, memory)


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
