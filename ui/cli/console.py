"""`dpwatch console`: replay a log, or keep watch on a live simulation or a real ship."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from weather_data import InputError
from weather_data.outputs import Kind

from .options import (
    Model,
    ScenarioName,
    Seed,
    TrustPosition,
    VesselName,
    argument,
    option,
)
from .outputs import Overwrite, claim_output
from .weather_options import WeatherFiles, takes_weather

_SMALLEST, _LARGEST = (1120, 600), (7680, 4320)  # pixels


@takes_weather
def console(
    weather: WeatherFiles,
    log: Annotated[Path | None, argument("LOG", "The log to replay.")] = None,
    model: Model = None,
    at: Annotated[str | None, option("TIME", "The time to open at, in UTC.")] = None,
    listen: Annotated[
        str | None,
        option(
            "ADDRESS",
            "Follow a ship's NMEA feed: udp://HOST:PORT is this machine's address or a multicast "
            "group, and tcp://HOST:PORT is the ship's server. Nothing is ever sent.",
        ),
    ] = None,
    record: Annotated[
        Path | None,
        option("FILE", "The new file to record the feed in.  [default: in your folder for data]"),
    ] = None,
    setpoint: Annotated[
        str | None,
        option(
            "here|LAT,LON", "The setpoint of the ship that is followed.  [default: set it with F2]"
        ),
    ] = None,
    scenario: ScenarioName = None,
    vessel: VesselName = None,
    seed: Seed = None,
    trust_position: TrustPosition = False,
    watch_circle: Annotated[
        float | None,
        option(
            "METRES",
            "The radius that the vessel must stay within, from 2 to 10 m. By default it is her "
            "warning limit on position, which is 5 m until you edit it.",
        ),
    ] = None,
    show: Annotated[
        Literal["none", "advice", "certainty", "explanation"] | None,
        option(
            "none|advice|certainty|explanation",
            "How much of the advice the operator sees in a study.  [default: explanation]",
        ),
    ] = None,
    journal: Annotated[Path | None, option("CSV", "Record what is shown and done here.")] = None,
    palette: Annotated[
        Literal["day", "dusk", "night"] | None,
        option("day|dusk|night", "The colours to use.  [default: the last ones used]"),
    ] = None,
    screenshot: Annotated[Path | None, option("PNG", "Save a picture here and exit.")] = None,
    size: Annotated[
        str | None, option("WxH", "The screenshot's size in pixels.  [default: 1920x1080]")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Open the operator's console, on a log, a live simulation or a ship's feed.

    With LOG it replays that log. With --listen it follows and records a real ship, which --vessel
    may describe. Otherwise it runs a live simulation, which --scenario, --vessel, --seed and
    --weather set up. Unless --at is given, it opens early in the log, or on an ordinary working
    day. --screenshot needs no display. --show or --journal begins a study, in which replay hides
    the log's name, events and future.
    """
    from ui.console.launch import MAKER, check_feed_options, check_replay_options, open_console

    if weather.files and log and log.is_file():  # in "--weather a b", b arrives as LOG
        weather, log = replace(weather, files=[*weather.files, log]), None
    simulation: dict[str, object] = {
        "--scenario": scenario,
        "--seed": seed,
        "--weather or its options": weather.files or weather.options or None,
    }
    not_for_feed = simulation | {
        "LOG": log,
        "--at": at,
        "--trust-position": trust_position or None,
        "--screenshot": screenshot,
        "--size": size,
    }
    check_feed_options(listen, not_for_feed, {"--record": record, "--setpoint": setpoint})
    if size and not screenshot:
        raise InputError("--size takes effect only with --screenshot.")
    if record and journal and record.resolve() == journal.resolve():
        raise InputError("--record and --journal name the same file. Give each its own.")
    check_replay_options(log, simulation | {"--vessel": vessel})
    if screenshot:
        claim_output(screenshot, Kind("screenshot", (".png",), MAKER), overwrite)
    if journal:
        claim_output(journal, Kind("journal", (".csv",), "wall_time,log_time,kind"), overwrite)

    pixels = _pixels(size or "1920x1080")
    live_weather = None if log or listen is not None else weather.load()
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
        trust_position=trust_position,
        watch_circle=watch_circle,
        show=show,
        journal=journal,
        palette=palette,
        listen=listen,
        record=record,
        setpoint=setpoint,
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
