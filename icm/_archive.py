"""Store an ICM as one NumPy archive of arrays and a JSON header, without pickle.

The keys in the archive are the field names of the stored dataclasses, joined by dots.
Renaming a field of `Cases`, `Sample`, `Tuning`, `Space` or `Prior` therefore changes the format.
"""

import json
import tempfile
from collections import defaultdict
from dataclasses import fields, is_dataclass
from numbers import Real
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

FORMAT, VERSION = "dpwatch icm", 1


def write(path: str | Path, state: dict[str, Any]) -> None:
    """Store the arrays and JSON values in `state`. If this is interrupted, the old file stays."""
    arrays = {k: v for k, v in state.items() if isinstance(v, np.ndarray) and v.dtype != object}
    rest = {name: value for name, value in state.items() if name not in arrays}
    header = json.dumps({"format": FORMAT, "format_version": VERSION, **rest}, default=_to_json)
    path = Path(path)
    with tempfile.TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
        scratch = Path(folder) / "new.npz"
        np.savez_compressed(
            scratch, allow_pickle=False, header=np.frombuffer(header.encode(), np.uint8), **arrays
        )
        scratch.replace(path)


def read(path: str | Path) -> dict[str, Any]:
    """Return the state that `write` stored. Arrays of Python objects come back as lists."""

    def refuse() -> NoReturn:
        raise ValueError(f"{path} is not a saved ICM, or is damaged.")

    with Path(path).open("rb") as file:
        try:
            state = dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
            state |= json.loads(state.pop("header").tobytes())
            known, version = state["format"] == FORMAT, state["format_version"]
        except MemoryError:
            raise
        except Exception:  # A damaged file can raise many kinds of error in zipfile and zlib.
            known = False
    if not known:
        refuse()
    if version != VERSION:
        raise ValueError(
            f"{path} is an ICM of format version {version}, and this dpwatch reads version "
            f"{VERSION}. Upgrade dpwatch."
        )
    # A zip file's directory has no checksum, so damage there shows only as a missing array.
    return defaultdict(refuse, state)


def flatten(part: Any, name: str) -> dict[str, Any]:
    """Return the fields of nested dataclasses under dotted keys that start with `name`.

    In an array of Python objects, anything but a number or a string is turned into text.
    """
    if isinstance(part, np.ndarray) and part.dtype == object:
        return {name: [x if isinstance(x, str | Real) else str(x) for x in part]}
    if not is_dataclass(part):
        return {name: part}
    inner = (flatten(value, f"{name}.{field}") for field, value in vars(part).items())
    return {key: value for each in inner for key, value in each.items()}


def unflatten(kind: Any, state: dict[str, Any], name: str) -> Any:
    """Rebuild the dataclass of type `kind` that `flatten` stored under `name`."""
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(*(unflatten(f.type, state, f"{name}.{f.name}") for f in fields(kind)))
    return np.array(state[name], object) if isinstance(state[name], list) else state[name]


def _to_json(value: Any) -> Any:
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if hasattr(value, "tolist"):
        return value.tolist()
    raise ValueError(f"{value!r} cannot be saved. Use numbers or text as labels.")
