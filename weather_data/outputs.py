"""Write an output safely, decide whether an earlier one may be replaced, and stamp its format.

A writer locks its path, writes into a hidden scratch folder, and moves the result into place only
when it is whole. The lock and the scratch folder lie beside a file, or inside a folder.
"""

import errno
import glob
import itertools
import os
import shutil
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from .errors import InputError

DISK_FULL = errno.ENOSPC, errno.EDQUOT
_LOCK, _SCRATCH, _ANY_ID = ".dpwatch-lock", ".partial-", "[0-9a-f]" * 32
# File managers and file systems leave these in any folder, and so do our own writers.
_LITTER = ".DS_Store", "._*", "Thumbs.db", "[Dd]esktop.ini", ".directory", ".nfs*", ".*.partial"
_IGNORED = *_LITTER, f"*{_LOCK}", f"*{_SCRATCH}{_ANY_ID}"
_LOCK_WAIT_SECONDS = 0.5  # This is long enough for another window to save its settings.
_RETRY_SECONDS = 0.02, 0.1, 0.3, 1, 2


class Format(NamedTuple):
    """A kind of stored thing, such as "log", and the version that this program writes."""

    kind: str
    version: int

    def stamp(self) -> dict[str, Any]:
        """Return the two fields by which `check` knows a header."""
        return {"format": f"dpwatch {self.kind}", "format_version": self.version}

    def check(self, header: Any, path: str | Path) -> None:
        """Refuse the `header` of `path` if it is foreign or was written by a newer program."""
        if not isinstance(header, Mapping) or header.get("format") != self.stamp()["format"]:
            raise InputError(f"{path} is not a dpwatch {self.kind}.")
        version = header.get("format_version")
        if version not in range(1, self.version + 1):
            raise InputError(
                f"{path} is a {self.kind} of format version {version}, and this dpwatch reads up "
                f"to version {self.version}. Upgrade dpwatch."
            )


class Kind(NamedTuple):
    """A kind of output, and how to recognise an earlier one.

    Attributes:
        name: What messages call it, such as "dataset".
        suffixes: The endings that a file's name may have. By default it may have any.
        mark: Text that every such file holds, or a function that says whether a path is one.
        files: For a folder, the names of all that it may hold. Unless `mark` is a function, the
            first of them marks the folder as ours.
        beside: Patterns for other names that may share the folder, and are left alone.
    """

    name: str = "file"
    suffixes: tuple[str, ...] = ()
    mark: str | Callable[[Path], bool] = ""
    files: tuple[str, ...] = ()
    beside: tuple[str, ...] = ()

    def recognises(self, path: Path) -> bool:
        """Return whether `path`, which exists, is an output of this kind."""
        if callable(self.mark):
            return self.mark(path)
        if self.files:
            return (path / self.files[0]).exists()
        return self.mark.encode() in path.read_bytes()


ANY_FILE = Kind()


def check_replaceable(path: Path, kind: Kind, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse to write a `kind` of output at `path`, unless nothing would be lost unasked.

    Args:
        overwrite: Whether an earlier output of the same kind may be replaced.
        inputs: Files that the output is made from, which are never replaced.
    """
    if kind.suffixes and path.suffix.lower() not in kind.suffixes:
        raise InputError(f"{path}: the name must end in {' or '.join(kind.suffixes)}.")
    _check_shape(path, bool(kind.files))
    held = list(_contents(path, kind)) if path.is_dir() else []
    if not (held or path.is_file()):
        return
    if any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is also an input. Choose another name for the output.")
    if held and not kind.recognises(path):
        raise InputError(f"{path} is not empty and is not a dpwatch {kind.name}. Choose another.")
    if not overwrite:
        raise InputError(f"{path} exists. Choose another name, or add --overwrite.")
    if not held and not kind.recognises(path):
        raise InputError(f"{path} is not an earlier {kind.name}, so it stays. Choose another name.")
    for entry in held:
        if not _matches(entry, kind.files):
            raise InputError(f"{entry} is no part of a {kind.name}. Move it first.")


def _check_shape(path: Path, folder: bool) -> None:
    if path.exists() and path.is_dir() != folder:
        found, wanted = ("file", "folder") if folder else ("folder", "file")
        raise InputError(f"{path} is a {found}. Name a {wanted}.")


def _contents(folder: Path, kind: Kind) -> Iterator[Path]:
    """Yield all that `folder` holds at any depth, except what may lie beside a `kind`."""
    for entry in sorted(folder.iterdir()):
        if _matches(entry, kind.files) or not _matches(entry, _IGNORED + kind.beside):
            yield entry
            if entry.is_dir() and _matches(entry, kind.files):
                yield from _contents(entry, kind)


def _matches(entry: Path, patterns: Iterable[str]) -> bool:
    return any(map(entry.match, patterns))


Versions = dict[Path, tuple[int, int]]  # Each file has a size and a time of last change.
_claims: dict[tuple[int, Path], tuple[Path, Versions]] = {}  # The keys are a thread and a path.


@contextmanager
def claim(
    path: Path, kind: Kind, overwrite: bool | None, inputs: Iterable[Path] = ()
) -> Iterator[tuple[Path, Versions]]:
    """Reserve `path` before long work, so that a mistake or a second writer is refused at once.

    A `claim` or `replacing` of the same path further down the same thread joins this claim.

    Args:
        kind, overwrite, inputs: These are passed to `check_replaceable`. If `overwrite` is None,
            the files that are there now may be replaced whatever they hold.

    Yields:
        The scratch folder, and the versions of the files that may be replaced.
    """
    key = threading.get_ident(), path.resolve()
    with ExitStack() as stack:
        if key not in _claims:
            scratch = stack.enter_context(locked(path, bool(kind.files)))
            _claims[key] = scratch, _versions(path, kind)
            stack.callback(_claims.pop, key)
            if overwrite is not None:
                check_replaceable(path, kind, overwrite, inputs)
        yield _claims[key]


@contextmanager
def replacing(
    path: str | Path, kind: Kind = ANY_FILE, overwrite: bool | None = None
) -> Iterator[Path]:
    """Yield a scratch file to write, or an empty folder to fill, which becomes `path` on success.

    Of a folder, only `kind.files` are replaced. The arguments are those of `claim`.

    Raises:
        InputError: The path cannot be claimed, or another program has since written a file that
            would be replaced. That file then stays, and the message says where the result is.
    """
    path = Path(path)
    with claim(path, kind, overwrite) as (scratch, claimed), _naming(path, scratch):
        new = scratch / f"new{path.suffix}"
        try:
            (new if kind.files else scratch).mkdir(parents=True, exist_ok=True)
            yield new
            _put_in_place(new, path, kind, claimed)
        finally:
            _clear(scratch)
        claimed.update(_versions(path, kind))


def write_text(path: str | Path, text: str, kind: Kind = ANY_FILE) -> None:
    """Replace the file `path` with `text`, as `replacing` does. Line endings stay as they are."""
    with replacing(path, kind) as new:
        new.write_text(text, encoding="utf-8", newline="")


def _versions(path: Path, kind: Kind) -> Versions:
    files = [path.resolve() / name for name in kind.files] or [path.resolve()]
    return {f: (f.lstat().st_size, f.lstat().st_mtime_ns) for f in files if os.path.lexists(f)}


def _put_in_place(new: Path, path: Path, kind: Kind, claimed: Versions) -> None:
    """Replace a file, or set a folder's old files aside so that `_clear` brings in the new."""
    scratch, found = new.parent, _versions(path, kind)
    if foreign := [file for file in found if found[file] != claimed.get(file) or file.is_dir()]:
        names = (scratch.with_name(f"{path.stem}-{n}{path.suffix}") for n in itertools.count(2))
        spare = next(name for name in names if not name.exists())
        move(new, spare)
        raise InputError(
            f"Something else wrote {foreign[0]} in the meantime, so it stays. The result is at "
            f"{spare} instead."
        )
    if not kind.files:
        move(new, path.resolve())
        return
    (scratch / "old").mkdir()
    for file in found:
        move(file, scratch / "old" / file.name)
    move(new, scratch / "ready")


def _clear(scratch: Path) -> None:
    """Remove a scratch folder, after finishing or undoing the swap of files that it was in."""
    old, ready = scratch / "old", scratch / "ready"
    for file in list((ready if ready.exists() else old).glob("*")):
        if not os.path.lexists(scratch.with_name(file.name)):
            move(file, scratch.with_name(file.name))
    for folder in old, scratch:  # In this order, a kill cannot bring the old files back.
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def locked(path: Path, folder: bool) -> Iterator[Path]:
    """Be the only writer of the file or `folder` at `path`, and yield a new scratch folder.

    The system drops the lock of a process that is killed, and the next writer clears up after it.
    """
    from filelock import FileLock, Timeout

    _check_shape(path, folder)
    real = path.resolve()
    home, prefix = (real, "") if folder else (real.parent, f".{real.name}")
    lock, scratch = home / f"{prefix}{_LOCK}", home / f"{prefix}{_SCRATCH}{uuid4().hex}"
    with ExitStack() as stack:
        for each in reversed([home, *home.parents]):
            if not each.exists():
                each.mkdir(exist_ok=True)
                stack.callback(_quietly, each.rmdir)  # This removes it only if it is still empty.
        with _naming(path, home):
            try:
                stack.enter_context(FileLock(lock, timeout=_LOCK_WAIT_SECONDS))
            except Timeout:
                message = f"Another process is writing {path}. Wait for it, or stop it."
                raise InputError(message) from None
            stack.callback(_quietly, lock.unlink)
            for stale in list(home.glob(glob.escape(prefix) + _SCRATCH + _ANY_ID)):
                _clear(stale)
            stack.callback(_clear, scratch)
            scratch.mkdir()
        yield scratch


def _quietly(remove: Callable[[], None]) -> None:
    with suppress(OSError):
        remove()


@contextmanager
def _naming(path: Path, hidden: Path) -> Iterator[None]:
    """Make a full disk, or an error about a file in the folder `hidden`, name `path` instead."""
    try:
        yield
    except OSError as error:
        if error.errno in DISK_FULL:
            cause = "The disk is full. Make room, or choose another disk"
            raise OSError(error.errno, cause, str(path)) from error
        if error.errno == errno.EFBIG or Path(str(error.filename)).is_relative_to(hidden):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise


def move(source: Path, target: Path) -> None:
    """Rename `source` over `target`. On Windows that must wait while a scanner has either open."""
    for seconds in _RETRY_SECONDS:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(seconds)
    source.replace(target)
