"""What all stored formats share: a version stamp, and writes that a kill cannot tear."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from . import InputError


class Format(NamedTuple):
    """A kind of stored thing, such as "log", and the version that this program writes."""

    kind: str
    version: int

    def stamp(self) -> dict[str, Any]:
        return {"format": f"dpwatch {self.kind}", "format_version": self.version}

    def check(self, header: Any, path: str | Path) -> None:
        """Refuse a `header` that is foreign or was written by a newer program."""
        if not isinstance(header, Mapping) or header.get("format") != self.stamp()["format"]:
            raise InputError(f"{path} is not a dpwatch {self.kind}.")
        version = header.get("format_version")
        if version not in range(1, self.version + 1):
            raise InputError(
                f"{path} is a {self.kind} of format version {version}, and this dpwatch reads up "
                f"to version {self.version}. Upgrade dpwatch."
            )


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path to write a file or folder at; it becomes `path` only on success."""
    path = Path(path).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{path.name}.", suffix=".partial", dir=path.parent))
    new, old = scratch / path.name, scratch / f"{path.name}.old"
    try:
        yield new
        if new.is_dir() and path == Path.cwd().resolve():
            _swap_contents(path, new, old)
            return
        if new.is_dir() and path.is_dir():
            path.rename(old)  # no system renames a folder over one that has files
        new.replace(path)
    finally:
        if old.exists() and not path.exists():
            old.rename(path)
        shutil.rmtree(scratch, ignore_errors=True)


def _swap_contents(folder: Path, new: Path, old: Path) -> None:
    """For the working folder: replacing it would leave the user's shell in a deleted one."""
    old.mkdir()
    for source, target in (folder, old), (new, folder):
        for entry in list(source.iterdir()):
            entry.rename(target / entry.name)
