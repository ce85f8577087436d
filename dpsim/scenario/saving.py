"""Save a run as a scenario file that repeats it, with the time of day beside each event."""

from datetime import UTC
from pathlib import Path
from typing import Any

import tomlkit

from weather_data.clock import DAY, to_text, to_times
from weather_data.outputs import ANY_FILE, replacing

from .description import LONGEST_NAME, Scenario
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


def save_scenario(path: Path, setup: Setup, stop: int, overwrite: bool = False) -> None:
    """Write `repeating_scenario` as a TOML file, under the name of that file."""
    scenario, weather = repeating_scenario(setup, stop), setup.weather
    fields = scenario.model_dump(exclude_none=True) | {"name": path.stem[:LONGEST_NAME]}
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
        begins = to_text(occurrence_of(event, setup).start)
        table["after"] = _commented(event.after, f"minutes: at {begins} UTC")
    return table


def _commented(value: Any, comment: str) -> Any:
    return tomlkit.item(value).comment(comment)
