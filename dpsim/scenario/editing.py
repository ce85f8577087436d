"""Add, cancel and end the events of a run that is under way, without changing its past."""

from collections.abc import Iterable
from dataclasses import replace

from weather_data import InputError
from weather_data.clock import MINUTE, to_times

from .events import AnyEvent, Order, Transient, WeatherChange
from .schedule import ALWAYS, FADE, occurrence_of
from .setup import Setup

_NOT_FAULTS = Transient, WeatherChange, Order
_MINUTE_DECIMALS = 3  # the fewest that give each tick back


def minutes_of(ticks: int) -> float:
    return round(ticks / MINUTE, _MINUTE_DECIMALS)


def untimed(event: AnyEvent) -> AnyEvent:
    """Return `event` without the fields that say when it begins."""
    return event.model_copy(update={"after": None, "at": None, "per_day": None})


def with_events(setup: Setup, events: Iterable[AnyEvent]) -> Setup:
    """Return `setup` with `events` in place of its own."""
    return replace(setup, scenario=setup.scenario.model_copy(update={"events": tuple(events)}))


def with_event_added(setup: Setup, event: AnyEvent, tick: int) -> Setup:
    """Return `setup` with `event` beginning at `tick`.

    An event that the vessel or the scenario cannot take is an `InputError`.
    """
    since = tick - setup.opening
    when = {"after": minutes_of(since)} if since >= 0 else {"at": to_times(tick).item()}
    timed = untimed(event).model_copy(update=when)
    return replace(setup, scenario=setup.scenario.with_event(timed))


def can_end(event: AnyEvent, setup: Setup) -> bool:
    """Return whether `event` has a fixed start. Ending any other would change the past."""
    return not event.per_day and occurrence_of(event, setup).start != -ALWAYS


def with_event_ended(setup: Setup, event: AnyEvent, tick: int) -> Setup:
    """Return `setup` with its `event` ending at `tick`, or without it if it has not begun."""
    events = list(setup.scenario.events)
    if event not in events:
        raise InputError(f"The run has no such {event.kind} event. It may have been ended already.")
    if not can_end(event, setup):
        raise InputError(f"The {event.kind} event is random or permanent, so it cannot be ended.")
    place = events.index(event)
    events[place : place + 1] = _ended(event, setup, tick)
    return with_events(setup, events)


def with_faults_ended(setup: Setup, tick: int) -> Setup:
    """Return `setup` with the faults under way ending at `tick`.

    Random and permanent faults are not changed.
    """
    events: list[AnyEvent] = []
    for event in setup.scenario.events:
        is_fault = can_end(event, setup) and not isinstance(event, _NOT_FAULTS)
        begun = is_fault and occurrence_of(event, setup).start <= tick
        events += _ended(event, setup, tick) if begun else [event]
    return with_events(setup, events)


def shortened(before: Setup, after: Setup) -> dict[AnyEvent, AnyEvent]:
    """Return each event that an edit has ended early, with what it was `before` that."""

    def endless(event: AnyEvent) -> AnyEvent:
        return event.model_copy(update={"duration": None, "cut_short": None})

    old, new = set(before.scenario.events), set(after.scenario.events)
    gone = {endless(event): event for event in old - new}
    return {event: gone[endless(event)] for event in new - old if endless(event) in gone}


def _ended(event: AnyEvent, setup: Setup, tick: int) -> list[AnyEvent]:
    """Return what is left of `event` if it ends at `tick`: nothing if it has not begun."""
    start, stop, _ = occurrence_of(event, setup)
    if tick <= start:
        return []
    # A shorter duration would change the shape that a squall has had so far.
    field, end = ("cut_short", tick + FADE) if isinstance(event, Transient) else ("duration", tick)
    return [event.model_copy(update={field: minutes_of(tick - start)}) if end < stop else event]
