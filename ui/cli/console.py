"""`dpwatch console`: replay a log, or keep watch on a live simulation."""

import re
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from weather_data import InputError

from .options import Seed, VesselName
from .outputs import Overwrite, claim_file
from .weather import WeatherFiles, takes_weather

_SMALLEST, _LARGEST = (1120, 600), (7680, 4320)  # pixels


class Show(StrEnum):
    NONE = "none"
    ADVICE = "advice"
    CERTAINTY = "certainty"
    EXPLANATION = "explanation"


class Palette(StrEnum):
    DAY = "day"
    DUSK = "dusk"
    NIGHT = "night"


@takes_weather
def console(
    weather: WeatherFiles,
    log: Annotated[
        Path | None, typer.Argument(metavar="[LOG]", help="A log to replay; without one, live.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option("--model", metavar="MODEL", help="[default: the bundled one]")
    ] = None,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="Where to begin, UTC.")] = None,
    scenario: Annotated[
        str | None, typer.Option(metavar="NAME|TOML", help="A shipped scenario, or your own.")
    ] = None,
    vessel: VesselName = None,
    seed: Seed = None,
    show: Annotated[
        Show, typer.Option(help="How much of the advice to show, for studies of trust.")
    ] = Show.EXPLANATION,
    journal: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Record what is shown and done.")
    ] = None,
    palette: Annotated[Palette | None, typer.Option(help="[default: the last one used]")] = None,
    screenshot: Annotated[
        Path | None, typer.Option(metavar="PNG", help="Save a picture and exit; needs no display.")
    ] = None,
    size: Annotated[str, typer.Option(metavar="WxH", help="Of the screenshot.")] = "1920x1080",
    overwrite: Overwrite = False,
) -> None:
    """Open the operator's console: replay of LOG, or a live simulation without it.

    --scenario, --vessel, --seed and --weather set up the live simulation.
    """
    from ui.console.launch import MAKER, open_console

    if weather.files and log and log.is_file():  # the second name of "--weather a b"
        weather, log = replace(weather, files=[*weather.files, log]), None
    live = {"weather": weather.files or None, "vessel": vessel, "scenario": scenario, "seed": seed}
    if log and (given := [f"--{name}" for name, value in live.items() if value is not None]):
        raise InputError(
            f"{' and '.join(given)} can only set up a live simulation; {log} already has its own. "
            "Leave out one or the other."
        )
    if screenshot:
        claim_file(screenshot, overwrite, ".png", mark=MAKER)
    if journal:
        claim_file(journal, overwrite, ".csv", mark="wall_time,log_time,kind")

    pixels = _pixels(size)
    live_weather = None if log else weather.load()
    for note in live_weather.notes if live_weather and weather.files else ():
        typer.echo(f"Weather: {note}")

    open_console(
        log,
        model=model,
        at=at,
        screenshot=screenshot,
        size=pixels,
        weather=live_weather,
        vessel=vessel,
        scenario=scenario,
        seed=seed,
        show=show,
        journal=journal,
        palette=palette and palette.value,
    )
    if screenshot:
        typer.echo(f"Saved {screenshot}")


def _pixels(size: str) -> tuple[int, int]:
    if match := re.fullmatch(r"\s*(\d{1,5})\s*[xX\N{MULTIPLICATION SIGN}]\s*(\d{1,5})\s*", size):
        width, height = int(match[1]), int(match[2])
        if _SMALLEST[0] <= width <= _LARGEST[0] and _SMALLEST[1] <= height <= _LARGEST[1]:
            return width, height
    limits = (f"{width}x{height}" for width, height in (_SMALLEST, _LARGEST))
    raise InputError(f"--size {size}: write a size from {' to '.join(limits)}.")
