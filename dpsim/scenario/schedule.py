"""When each event and each planned heading begins and ends.

The schedule depends only on the setup and the time, so any stretch of it can be computed without
the stretches before it.
"""

from typing import NamedTuple

import numpy as np

from weather_data import InputError, spans
from weather_data.clock import DAY, HOUR, MINUTE, to_text, to_tick
from weather_data.synthesis.noise import Stream, generator

from .events import (
    LONGEST_RANDOM_EVENT,
    AnyEvent,
    CurrentSurge,
    GpsDrift,
    GpsJump,
    GyroFault,
    ThrusterEvent,
    Transient,
    WindSensorFault,
    WrongTarget,
)
from .setup import Setup, affected_sensors

ALWAYS = 2**40  # ticks (17,000 years), standing for an infinite time
FADE = MINUTE  # ticks in which an event that is cut short dies away


class Occurrence(NamedTuple):
    """An event during the ticks [start, stop), with its random choices already made.

    A permanent event starts at -ALWAYS, and an event without an end stops at ALWAYS.
    """

    start: int
    stop: int
    event: AnyEvent


class PlannedHeading(NamedTuple):
    """The heading of one job, ordered from the tick `start` until the next job begins."""

    start: int
    heading: float  # degrees


def schedule(setup: Setup, start: int, stop: int) -> list[Occurrence]:
    """Return the events under way at any time in the ticks [start, stop), sorted by start."""

    def under_way(events: list[Occurrence]) -> list[Occurrence]:
        return [each for each in events if each.start < stop and each.stop > start]

    # Events that begin at the same tick share a generator. With one each, seeded alike, they would
    # all make the same random choice.
    timed = timed_events(setup)
    generators = {
        each.start: generator(setup.seed, Stream.CHOICES, each.start) for each in under_way(timed)
    }
    found = under_way(
        [
            _decided(each, setup, generators[each.start])
            for each in timed
            if each.start in generators
        ]
    )
    if any(event.per_day for event in setup.scenario.events):
        fork = ALWAYS if setup.redrawn_from is None else setup.redrawn_from
        for day in range((start - LONGEST_RANDOM_EVENT * MINUTE) // DAY, stop // DAY + 1):
            drawn = [each for each in _random(setup, setup.seed, day) if each.start < fork]
            if fork < (day + 1) * DAY:
                drawn += [each for each in _random(setup, setup.noise, day) if each.start >= fork]
            found += under_way(drawn)
    return sorted(found, key=lambda each: each.start)


def planned_headings(setup: Setup, start: int, stop: int) -> list[PlannedHeading]:
    """Return the planned headings that cover the ticks [start, stop); none when weathervaning."""
    plan = setup.scenario.heading
    if plan.mode != "jobs":
        return [] if plan.heading is None else [PlannedHeading(-ALWAYS, plan.heading)]
    # Each job starts at a random offset from a regular grid, so it depends on no earlier job.
    spacing = round((plan.shortest_job + plan.longest_job) / 2 * HOUR)
    leeway = (plan.longest_job - plan.shortest_job) / 4 * HOUR
    first = plan.sector[0] if plan.sector else 0
    planned = []
    for number in range(start // spacing - 1, stop // spacing + 2):
        shift, share = generator(setup.seed, Stream.JOBS, number).random(2)
        begins = number * spacing + int((2 * shift - 1) * leeway)
        heading = float(first + int(plan.width * share)) % 360
        planned.append(PlannedHeading(begins - begins % MINUTE, heading))
    return planned


def check_event_times(setup: Setup, stop: int) -> None:
    """Refuse an event with a fixed time that would have no part in a run up to the tick `stop`."""
    simulated = spans.clip(setup.weather.spans, setup.start, stop)
    for each in timed_events(setup):
        if not spans.clip(simulated, each.start, each.stop):
            gap = ", in a gap in the weather" if setup.start <= each.start < stop else ""
            raise InputError(
                f"Event {setup.scenario.events.index(each.event) + 1} ({each.event.kind}) of the "
                f"scenario '{setup.scenario.name}' begins at {to_text(each.start)}{gap}, so it "
                f"has no part in the run from {to_text(setup.start)} to {to_text(stop)} UTC. "
                "Move or remove the event, or choose a run that includes it."
            )


def timed_events(setup: Setup) -> list[Occurrence]:
    """Return the events that have a fixed time or are permanent."""
    fixed = (event for event in setup.scenario.events if not event.per_day)
    return _aimed([occurrence_of(event, setup) for event in fixed], setup)


def _aimed(occurrences: list[Occurrence], setup: Setup) -> list[Occurrence]:
    """Let each unnamed fault of a gyro or an anemometer strike the one that is in use by then.

    That is taken to be the first one that no earlier fault is still striking.
    """
    aimed = list(occurrences)
    faulty_until: dict[str, list[int]] = {}
    for place in sorted(range(len(aimed)), key=lambda place: aimed[place].start):
        start, stop, event = aimed[place]
        if isinstance(event, GyroFault | WindSensorFault):
            until = faulty_until.setdefault(
                event.group, [-ALWAYS] * len(setup.vessel.sensor_groups[event.group])
            )
            if event.sensor is None:
                first = next((index for index, end in enumerate(until) if end <= start), 0)
                event = event.model_copy(update={"sensor": first + 1})
                aimed[place] = Occurrence(start, stop, event)
            for index in affected_sensors(event, setup.vessel):
                until[index] = max(until[index], stop)
    return aimed


def occurrence_of(event: AnyEvent, setup: Setup) -> Occurrence:
    """Return when an event that has a fixed time or is permanent begins and ends."""
    if event.at:
        return _occurrence(event, to_tick(event.at))
    if event.after is not None:
        return _occurrence(event, setup.opening + round(event.after * MINUTE))
    return _occurrence(event, setup.start if event.duration else -ALWAYS)


def _random(setup: Setup, seed: int, day: int) -> list[Occurrence]:
    """Draw the random events that begin on `day`, counted from 1970."""
    random = generator(seed, Stream.EVENTS, day)
    return [
        _decided(_occurrence(event, day * DAY + int(random.integers(DAY))), setup, random)
        for event in setup.scenario.events
        if event.per_day
        for _ in range(random.poisson(event.per_day))
    ]


def _occurrence(event: AnyEvent, start: int) -> Occurrence:
    stop = ALWAYS if event.duration is None else start + max(round(event.duration * MINUTE), 1)
    if isinstance(event, Transient) and event.cut_short:
        stop = min(stop, start + round(event.cut_short * MINUTE) + FADE)
    return Occurrence(start, stop, event)


def _decided(occurrence: Occurrence, setup: Setup, random: np.random.Generator) -> Occurrence:
    """Choose the thruster or the direction at random, if the event does not give it."""
    event = occurrence.event
    if isinstance(event, ThrusterEvent) and event.thruster is None and event.switchboard is None:
        choice = {"thruster": 1 + int(random.integers(len(setup.vessel.thrusters)))}
    elif (
        isinstance(event, GpsJump | GpsDrift | WrongTarget | CurrentSurge)
        and event.direction is None
    ):
        choice = {"direction": int(random.integers(360))}
    else:
        return occurrence
    return occurrence._replace(event=event.model_copy(update=choice))
