"""What is known of a run before it is simulated: its events, and where its weather was bridged."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from weather_data import spans
from weather_data.clock import MINUTE

from ..log.documents import Document
from ..log.layout import SEGMENT

if TYPE_CHECKING:
    from ..scenario import AnyEvent
    from ..scenario.setup import Setup


class LoggedEvent(NamedTuple):
    """`event` was under way from the tick `start` to `stop`. Its `kind` says what it was."""

    start: int
    stop: int
    event: "AnyEvent"


def planned(setup: "Setup", stop: int) -> Document:
    """The content of the events file of a log that ends at `stop`."""
    from ..scenario.schedule import schedule

    events = [
        {
            "start": max(each.start, setup.start),
            "stop": min(each.stop, stop),
            "event": each.event.model_dump(mode="json"),
        }
        for each in schedule(setup, setup.start, stop)
    ]
    bridged = []
    for span in spans.clip(setup.weather.spans, setup.start, stop):
        for first, last in spans.cut(*span, 10 * SEGMENT, setup.start):
            minutes = setup.weather.bridged(np.arange(first, last, MINUTE))
            bridged += spans.clip(spans.where(minutes, first, MINUTE), first, last)
    return {"events": events, "bridged": spans.join(bridged)}


def logged_events(content: Document) -> list[LoggedEvent]:
    """The events in what `planned` gave."""
    from ..scenario import EVENTS

    return [
        LoggedEvent(each["start"], each["stop"], EVENTS[each["event"]["kind"]](**each["event"]))
        for each in content["events"]
    ]
