"""Keep results that can be made again, so that interrupted or repeated work goes on from them.

A cache that is damaged, stale or unwritable costs time, and never a result or a run.
"""

import hashlib
import math
import os
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from numpy.typing import NDArray

from .errors import InputError
from .outputs import replacing

_SAVE_EVERY_SECONDS = 30


def cache_folder() -> Path:
    """Return the user's cache folder. Deleting it loses nothing."""
    try:
        return platformdirs.user_cache_path("dpwatch", appauthor=False)
    except RuntimeError:  # The user has no home, so we name a place where nothing can be kept.
        return Path(os.devnull)


@cache
def source_digest(*packages: str) -> str:
    """Return a hash of the source code of our `packages`, such as "dpsim"."""
    root = Path(__file__).parents[1]
    files = (file for name in packages for file in (root / name).rglob("[!.]*.py"))
    texts = sorted(file.read_text(encoding="utf-8") for file in files)
    return hashlib.sha256("".join(texts).encode()).hexdigest()


class Cache:
    """Arrays that long work fills in bit by bit, and that outlast the process.

    Args:
        topic: The folder within the cache folder, such as "oracle".
        key: Plain values that decide the results. The program's own source is added to them.
        arrays: The arrays as they are before any work. If an earlier run saved them whole, they
            are filled in place with what it had.

    Attributes:
        further: The arrays of no fixed size that an earlier run gave to `save`.
    """

    def __init__(self, topic: str, key: object, **arrays: NDArray[Any]) -> None:
        layout = [(name, array.shape, array.dtype) for name, array in arrays.items()]
        identity = repr((key, layout, source_digest("weather_data", "dpsim", "icm", "agent")))
        name = hashlib.sha256(identity.encode()).hexdigest()[:32]
        self.path = cache_folder() / topic / f"{name}.npz"
        self._arrays, self._saved_at = arrays, -math.inf
        self.further: dict[str, NDArray[Any]] = {}
        # A damaged archive can raise almost any kind of error.
        with suppress(Exception), self.path.open("rb") as file, np.load(file) as archive:
            kept = {name: archive[name] for name in arrays}
            if layout == [(name, array.shape, array.dtype) for name, array in kept.items()]:
                self.further = {name: archive[name] for name in archive if name not in arrays}
                for name, array in arrays.items():
                    array[...] = kept[name]

    @property
    def due(self) -> bool:
        """Whether nothing has been saved within the last half minute."""
        return time.monotonic() > self._saved_at + _SAVE_EVERY_SECONDS

    def save(self, **further: NDArray[Any]) -> None:
        """Store the arrays as they are now, and any `further` ones, if the cache can be written."""
        with suppress(OSError, InputError), replacing(self.path) as scratch:
            np.savez(scratch, allow_pickle=False, **self._arrays, **further)
        self._saved_at = time.monotonic()

    def checkpoint(self) -> None:
        """Save, if that is `due`. Call it after each step."""
        if self.due:
            self.save()

    def discard(self) -> None:
        """Remove what is stored."""
        with suppress(OSError):
            self.path.unlink()
