"""The `--overwrite` option, and the outputs that the running command has claimed."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from weather_data.outputs import Kind, claim

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier output.")]
PLOT_SUFFIXES = ".png", ".svg", ".pdf"

claims = ExitStack()  # `main` releases them when the command ends.


def claim_output(path: Path, kind: Kind, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Reserve `path` until the command ends. The arguments are those of `check_replaceable`."""
    claims.enter_context(claim(path, kind, overwrite, inputs))
