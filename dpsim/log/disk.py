"""Measure how much room a folder takes, and check that there is room for more."""

import shutil
from pathlib import Path

from weather_data import InputError


def size_on_disk(path: Path) -> int:
    """Return the number of bytes in the folder `path`."""
    return sum(file.stat().st_size for file in path.rglob("*") if file.is_file())


def require_space(path: Path, needed: float) -> None:
    """Refuse at once to write `needed` bytes at `path` if they will not fit."""
    existing = next(place for place in (path.resolve(), *path.resolve().parents) if place.exists())
    free = shutil.disk_usage(existing).free
    if free < needed:
        raise InputError(
            f"{path} needs about {needed / 1e6:,.0f} MB, and its disk has {free / 1e6:,.0f} MB "
            "free. Make room, choose another disk, or ask for a shorter stretch."
        )
