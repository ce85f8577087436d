"""Save a run as a scenario file that repeats it, with the time of day beside each event."""

from dataclasses import replace
from datetime import UTC, timedelta
from pathlib import Path
from typing import Any

import tomlkit

from weather_data.clock import DAY, SECOND, to_text, to_times
from weather_data.outputs import ANY_FILE, replacing

from .description import LONGEST_NAME, Scenario, shipped_scenarios
from .events import AnyEvent
from .schedule import occurrence_of
from .setup import Setup

_DAY_DECIMALS = 6  # the fewest that give each tick back


def repeating_scenario(setup: Setup, stop: int) -> Scenario:
    """Return the scenario that repeats `setup` up to the tick `stop`. It states every field."""
    timing = {
        "seed": setup.seed,
        "start": to_times(setup.start).item().replace(tzinfo=UTC),
        "days": round((stop - setup.start) / DAY, _DAY_DECIMALS),
    }
    return setup.scenario.model_copy(update=dict(setup.scenario) | timing)


def named_after(path: Path, setup: Setup) -> Setup:
    """Return `setup` with its scenario named as the file `path` is."""
    scenario, words = setup.scenario, {"name": path.stem[:LONGEST_NAME]}
    if scenario.name in shipped_scenarios():  # Its description knows nothing of added events.
        words["description"] = f"Saved from a live run of the scenario {scenario.name}."
    return replace(setup, scenario=scenario.model_copy(update=words))


def save_scenario(path: Path, setup: Setup, stop: int, overwrite: bool = False) -> None:
    """Write `repeating_scenario` as a TOML file, under the name of that file."""
    scenario, weather = repeating_scenario(named_after(path, setup), stop), setup.weather
    fields = scenario.model_dump(exclude_none=True)
    fields["days"] = _commented(scenario.days, f"until {to_text(stop)} UTC")
    if scenario.look_back is not None:
        opening = f"minutes; it opens at {to_text(setup.opening)} UTC, and `after` counts from then"
        fields["look_back"] = _commented(scenario.look_back, opening)
    fields["events"] = [_event_table(event, setup) for event in scenario.events]
    head = (
        "# This repeats a live run, given the same vessel and weather.\n"
        f"# Vessel: {setup.vessel.name!r}\n"
        f"# Weather: {to_text(weather.start)} to {to_text(weather.stop)}\n"
    ) + "".join(f"# {credit!r}\n" for credit in weather.credits)
    with replacing(path, ANY_FILE, overwrite) as scratch:
        scratch.write_text(head + tomlkit.dumps(fields), encoding="utf-8")


def _event_table(event: AnyEvent, setup: Setup) -> dict[str, Any]:
    table = {"kind": event.kind} | event.model_dump(exclude_none=True)
    if event.after is not None:
        start, stop, _ = occurrence_of(event, setup)
        since = timedelta(seconds=(start - setup.opening) // SECOND)
        table["after"] = _commented(event.after, f"minutes: {since} in, at {to_text(start)} UTC")
        if event.duration:
            table["duration"] = _commented(event.duration, f"minutes: until {to_text(stop)} UTC")
    return table


def _commented(value: Any, comment: str) -> Any:
    return tomlkit.item(value).comment(comment)
