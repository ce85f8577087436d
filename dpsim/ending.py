"""End faults early, so that the scenario still repeats the run."""

from dataclasses import replace

from weather_data.clock import MINUTE, to_tick

from .scenario import AnyEvent, GainChange, HeadingChange, Squall, WeatherChange
from .setup import Setup

# A squall's shape follows from its duration, so shortening one would change the past.
_NO_FAULTS = Squall, WeatherChange, HeadingChange, GainChange


def with_faults_ended(setup: Setup, tick: int) -> Setup:
    """`setup` in which the faults under way stop at `tick`, but for random and permanent ones."""

    def ended(event: AnyEvent) -> AnyEvent | None:
        timed = event.at or event.after is not None or event.duration
        if isinstance(event, _NO_FAULTS) or event.per_day or not timed:
            return event
        begins = to_tick(event.at) if event.at else setup.start + round((event.after or 0) * MINUTE)
        lasted = (tick - begins) / MINUTE
        if not 0 <= lasted < (event.duration or float("inf")):
            return event
        return event.model_copy(update={"duration": lasted}) if lasted else None

    events = tuple(filter(None, map(ended, setup.scenario.events)))
    return replace(setup, scenario=setup.scenario.model_copy(update={"events": events}))
