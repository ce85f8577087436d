"""A drill's events: which are the operator's own orders, and which are pending or active."""

from collections.abc import Iterable
from typing import NamedTuple

from dpsim.scenario import AnyEvent, Order
from dpsim.scenario.editing import can_end, untimed, with_events
from dpsim.scenario.schedule import Occurrence, occurrence_of, schedule, timed_events
from dpsim.scenario.setup import Setup
from weather_data.clock import HOUR, MINUTE

from .journal import Action
from .wording import event_name, event_settings, event_title

# These begin the title of a live session, and the names of two kinds of action, in a journal.
LIVE, OPERATOR, INSTRUCTOR = "live: ", "operator: ", "instructor: "
# An order begins within a real second of the moment on show: 100 s at the highest speed.
_LONGEST_LAG = 5 * MINUTE
_RANDOM_EVENTS_AHEAD = HOUR


class PlannedEvent(NamedTuple):
    """An event that is pending or active, during the ticks [start, stop)."""

    start: int
    stop: int
    name: str
    event: AnyEvent | None  # as the scenario holds it; None if it cannot be ended


def journal_entry(order: AnyEvent) -> tuple[str, str]:
    """Return the `event` and the `detail` under which an operator's order is journalled."""
    settings = event_settings(untimed(order)) or "weathervane"  # the one order without a setting
    return OPERATOR + event_title(order.kind), settings


def without_orders(setup: Setup, actions: Iterable[Action]) -> Setup:
    """Return `setup` without the operator's orders, which the journal's `actions` name.

    Orders that the scenario or the instructor gave stay.
    """
    events = dict(enumerate(setup.scenario.events))
    orders = {
        place: (occurrence_of(event, setup).start, *journal_entry(event))
        for place, event in events.items()
        if isinstance(event, Order) and not event.per_day
    }
    for action in actions:
        # Earlier journals word the settings differently, so those only rank the candidates.
        candidates = [
            (detail != action.detail, start, place)
            for place, (start, name, detail) in orders.items()
            if name == action.event and 0 < start - action.tick <= _LONGEST_LAG
        ]
        if candidates:
            *_, place = min(candidates)
            del events[place], orders[place]
    return with_events(setup, events.values())


def planned(setup: Setup, tick: int) -> list[PlannedEvent]:
    """Return the events that are not over at `tick`, by start. Random ones reach an hour ahead."""

    def entry(when: Occurrence, event: AnyEvent | None) -> PlannedEvent:
        return PlannedEvent(when.start, when.stop, event_name(when.event, setup.vessel), event)

    events = setup.scenario.events
    fixed = (event for event in events if not event.per_day)
    found = [
        entry(when, event if can_end(event, setup) else None)
        for event, when in zip(fixed, timed_events(setup), strict=True)
        if when.stop > tick
    ]
    random = with_events(setup, (event for event in events if event.per_day))
    found += [entry(when, None) for when in schedule(random, tick, tick + _RANDOM_EVENTS_AHEAD)]
    return sorted(found, key=lambda each: each.start)
