"""Options that every command which simulates takes in the same way."""

from typing import Annotated

import typer

VesselName = Annotated[
    str | None, typer.Option(metavar="NAME|TOML", help="A shipped vessel, or your own.")
]
Start = Annotated[
    str | None, typer.Option(metavar="TIME", help="UTC.  [default: the weather's start]")
]
Days = Annotated[
    float | None, typer.Option(metavar="N", help="How long.  [default: to the weather's end]")
]
Seed = Annotated[
    int | None, typer.Option(metavar="N", help="Of gusts, waves, noise, events.  [default: 0]")
]
Workers = Annotated[
    int | None, typer.Option(metavar="N", help="Threads.  [default: one for each core]")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")
]
