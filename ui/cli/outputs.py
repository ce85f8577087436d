"""The rule for every `--out`: nothing is overwritten unasked, and only our own kind of output."""

from pathlib import Path
from typing import Annotated

import typer

from weather_data import InputError

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier output.")]


def claim_file(
    path: Path, overwrite: bool, *suffixes: str, inputs: tuple[Path, ...] = (), mark: str = ""
) -> None:
    """Refuse to write the file `path` unless it has one of `suffixes` and may be replaced.

    `mark` is text that every earlier output of this kind holds.
    """
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name must end in {' or '.join(suffixes)}.")
    if not path.exists():
        return
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is also an input. Choose another name for the output.")
    if not overwrite:
        raise InputError(f"{path} exists. Choose another name, or add --overwrite.")
    if mark and mark.encode() not in path.read_bytes():
        raise InputError(f"{path} is not an earlier output of this command. Choose another name.")


def claim_folder(path: Path, overwrite: bool, kind: str, *names: str) -> None:
    """Refuse to write the folder `path` unless it is new, empty, or an earlier `kind` to replace.

    `names` are the patterns of all that such a folder holds, its telltale file first.
    """
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file. Name a folder.")
    entries = sorted(path.iterdir()) if path.exists() else []
    if not entries:
        return
    if not (path / names[0]).exists():
        raise InputError(f"{path} is not empty and is not a dpwatch {kind}. Choose another folder.")
    if not overwrite:
        raise InputError(f"{path} already holds a {kind}. Choose another, or add --overwrite.")
    for entry in entries:
        if not any(entry.match(name) for name in names):
            raise InputError(f"{entry} is no part of a {kind} and would be lost. Move it first.")
