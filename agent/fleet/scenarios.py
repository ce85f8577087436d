"""Random scenarios: a heading plan, a gain, and the faults and wear of a ship in service."""

from numpy.random import Generator

from dpsim import Scenario, load_scenario
from dpsim.scenario import events
from dpsim.scenario.description import HeadingPlan

from .draws import between, happens

_GAINS: tuple[events.Gain, ...] = "low", "medium", "medium", "medium", "medium", "high"
_SUDDEN_FAULTS = 0.25  # the share of runs with the events of the scenario "faults"
_DURATIONS = 60.0, 2000.0  # minutes, of a lasting fault


def random_scenario(random: Generator, minutes: int) -> Scenario:
    """Draw the scenario of a run that lasts for `minutes`."""
    veer = random.uniform(-90, 90)  # degrees
    lasting: list[tuple[float, events.AnyEvent]] = [
        (0.2, events.ThrusterWear(thruster="all", loss=random.uniform(0.05, 0.55))),
        (0.15, events.ThrusterWear(loss=random.uniform(0.1, 0.8))),
        (0.08, events.ThrusterLoss()),
        (0.15, events.PowerLimit(share=between(random, 0.05, 0.8))),
        (0.12, events.WaveSensorFault(scale=between(random, 0.3, 1.5))),
        (0.1, events.CurrentSensorFault(scale=random.uniform(0, 1.5), offset=veer)),
        (0.05, events.WindSensorFault(sensor="all", scale=between(random, 0.6, 1.3))),
    ]
    chosen: list[events.AnyEvent] = []
    for chance, event in lasting:
        if happens(random, chance):
            timing = {"after": random.uniform(0, minutes), "duration": between(random, *_DURATIONS)}
            chosen.append(event.model_copy(update=timing) if happens(random, 0.6) else event)
    if happens(random, _SUDDEN_FAULTS):
        chosen += load_scenario("faults").events
    shortest = between(random, 4, 12)
    jobs = HeadingPlan(shortest_job=shortest, longest_job=2 * shortest)
    return Scenario(
        name="fleet",
        gain=_GAINS[random.integers(len(_GAINS))],
        heading=HeadingPlan(mode="weathervane") if happens(random, 0.1) else jobs,
        events=tuple(chosen),
    )
