"""Options that several commands share, and a short way to declare an option."""

import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

import dpsim
from weather_data import InputError


def option(placeholder: str | None, meaning: str, *flags: str, min: int | None = None) -> Any:
    """Declare an option, for use inside `Annotated`.

    Args:
        placeholder: What stands for the value in `--help`, or None for a switch.
        meaning: The sentence that `--help` shows.
        flags: The option's spellings, if not just the parameter's name.
        min: The lowest number that is accepted.
    """
    return typer.Option(*flags, metavar=placeholder, help=meaning, min=min)


def argument(placeholder: str, meaning: str) -> Any:
    """Declare a positional argument, in the same way as an `option`."""
    return typer.Argument(metavar=placeholder, help=meaning)


def refuse_given(context: typer.Context, names: Iterable[str], why: str) -> None:
    """Raise an `InputError` if the user gave any of the options `names`. `why` follows its flag."""
    for name in names:
        source = context.get_parameter_source(name)
        if source and source.name != "DEFAULT":
            raise InputError(f"--{name.replace('_', '-')} {why}")


def _shipped_or_own(kind: str) -> Any:
    """Declare `--vessel` or `--scenario`, with the names of the shipped files in its help."""
    files = Path(dpsim.__file__).with_name(kind).glob("shipped/*.toml")
    names = textwrap.fill(", ".join(sorted(f.stem for f in files)), 44, break_on_hyphens=False)
    meaning = f"Your own {kind} file, or the name of a shipped {kind} below.  [default: default]"
    # After \b the lines are shown as they are, so that no name is broken at a hyphen.
    return option("NAME|TOML", f"{meaning}\n\n\b\n{names}")


VesselName = Annotated[str | None, _shipped_or_own("vessel")]
ScenarioName = Annotated[str | None, _shipped_or_own("scenario")]
Model = Annotated[
    Path | None, option("DIR", "A model from `dpwatch train`.  [default: the bundled one]")
]
Start = Annotated[
    str | None, option("TIME", "When to start, in UTC.  [default: the weather's start]")
]
Days = Annotated[float | None, option("N", "Days to simulate.  [default: to the weather's end]")]
Seed = Annotated[
    int | None, option("N", "The random seed for gusts, waves, noise and events.  [default: 0]")
]
Workers = Annotated[int | None, option("N", "Threads to run on.  [default: one for each core]")]
Scheduler = Annotated[
    str | None, option("ADDRESS", "Run on this Dask cluster, not on this machine.")
]
TrustPosition = Annotated[
    bool,
    typer.Option(
        "--trust-position",
        help="Grant leave although no second sensor confirms the position or the heading, or "
        "other channels are not recorded. A GPS that creeps then goes unseen.",
    ),
]
WatchCircle = Annotated[
    float,
    option("METRES", "The radius that the vessel must stay within, from 2 to 10 m."),
]
