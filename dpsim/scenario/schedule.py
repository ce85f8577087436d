"""When each event and each job begins: a function of the seed and the time, fixed beforehand."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from weather_data.clock import DAY, HOUR, MINUTE, to_tick
from weather_data.synthesis.noise import Stream, generator

from .events import (
    LONGEST_RANDOM_EVENT,
    AnyEvent,
    GainChange,
    GpsDrift,
    GpsJump,
    HeadingChange,
    Squall,
    ThrusterEvent,
    WeatherChange,
)
from .setup import Setup

ALWAYS = 2**40  # ticks; 17,000 years


class Occurrence(NamedTuple):
    """An event in the ticks [start, stop), with all that it left to chance decided.

    One that is there from the outset starts at -ALWAYS, and one without end stops at ALWAYS.
    """

    start: int
    stop: int
    event: AnyEvent


class Job(NamedTuple):
    start: int
    heading: float  # degrees


def schedule(setup: Setup, start: int, stop: int) -> list[Occurrence]:
    """The events under way at some time in [start, stop), in the order in which they begin."""

    def under_way(events: list[Occurrence]) -> list[Occurrence]:
        return [each for each in events if each.start < stop and each.stop > start]

    # Events that begin together draw from one generator in turn, or they would all choose alike.
    timed = _timed(setup)
    chances = {
        each.start: generator(setup.seed, Stream.CHOICES, each.start) for each in under_way(timed)
    }
    found = under_way(
        [_decided(each, setup, chances[each.start]) for each in timed if each.start in chances]
    )
    if any(event.per_day for event in setup.scenario.events):
        fork = ALWAYS if setup.redrawn_from is None else setup.redrawn_from
        for day in range((start - LONGEST_RANDOM_EVENT * MINUTE) // DAY, stop // DAY + 1):
            drawn = [each for each in _random(setup, setup.seed, day) if each.start < fork]
            if fork < (day + 1) * DAY:
                drawn += [each for each in _random(setup, setup.noise, day) if each.start >= fork]
            found += under_way(drawn)
    return sorted(found, key=lambda each: each.start)


def jobs(setup: Setup, start: int, stop: int) -> list[Job]:
    """The planned headings that cover [start, stop); none when weathervaning."""
    plan = setup.scenario.heading
    if plan.mode != "jobs":
        return [] if plan.heading is None else [Job(-ALWAYS, plan.heading)]
    # Changes lie at random around even marks, so no job depends on those before it.
    spacing = round((plan.shortest_job + plan.longest_job) / 2 * HOUR)
    leeway = (plan.longest_job - plan.shortest_job) / 4 * HOUR
    planned = []
    for number in range(start // spacing - 1, stop // spacing + 2):
        shift, heading = generator(setup.seed, Stream.JOBS, number).random(2)
        begins = number * spacing + int((2 * shift - 1) * leeway)
        planned.append(Job(begins - begins % MINUTE, float(int(360 * heading))))
    return planned


def _timed(setup: Setup) -> list[Occurrence]:
    found = []
    for event in setup.scenario.events:
        if event.per_day:
            continue
        begins = to_tick(event.at) if event.at else setup.start + round((event.after or 0) * MINUTE)
        occurrence = _occurrence(event, begins)
        if event.at is None and event.after is None and event.duration is None:
            occurrence = occurrence._replace(start=-ALWAYS)
        found.append(occurrence)
    return found


def _random(setup: Setup, seed: int, day: int) -> list[Occurrence]:
    chance = generator(seed, Stream.EVENTS, day)
    return [
        _decided(_occurrence(event, day * DAY + int(chance.integers(DAY))), setup, chance)
        for event in setup.scenario.events
        if event.per_day
        for _ in range(chance.poisson(event.per_day))
    ]


def _occurrence(event: AnyEvent, start: int) -> Occurrence:
    stop = ALWAYS if event.duration is None else start + max(round(event.duration * MINUTE), 1)
    return Occurrence(start, stop, event)


def _decided(occurrence: Occurrence, setup: Setup, chance: np.random.Generator) -> Occurrence:
    event = occurrence.event
    if isinstance(event, ThrusterEvent) and event.thruster is None and event.switchboard is None:
        choice = {"thruster": 1 + int(chance.integers(len(setup.vessel.thrusters)))}
    elif isinstance(event, GpsJump | GpsDrift) and event.direction is None:
        choice = {"direction": int(chance.integers(360))}
    else:
        return occurrence
    return occurrence._replace(event=event.model_copy(update=choice))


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
