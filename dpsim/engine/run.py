"""A run of the simulator that can be stepped, and changed as it goes."""

import copy
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from weather_data import InputError
from weather_data.clock import HOUR, MINUTE

from ..log.channels import PLAN_MINUTES, channels
from ..log.seams import Track, last_minute
from ..scenario import AnyEvent, Scenario
from ..scenario.editing import with_event_added
from ..scenario.schedule import planned_headings, schedule
from ..scenario.setpoint import leg_at, track
from ..scenario.setup import Setup
from ..scenario.weather import AFTERMATH, felt_weather
from .channel_values import CONDITIONS, record_conditions, recorded_channels
from .conditions import Plan, apply_conditions, with_squalls_joined
from .loop import run_ticks
from .recorder import recorder_of
from .ship import copied, ship_of

LEAD_IN = HOUR  # After this many ticks, a run no longer depends on its starting state.


class Run:
    """The closed loop, ready to be stepped. The vessel starts at rest on the setpoint.

    Args:
        setup: the vessel, weather, scenario and seed.
        tick: the time of the first sample.
        substeps: how many times a tick the motion and the DP system are stepped. More than 1
            serves only to check that the results converge.
    """

    def __init__(self, setup: Setup, tick: int, substeps: int = 1) -> None:
        self.setup, self.tick = setup, int(tick)
        self._ship = ship_of(setup.vessel, setup.scenario, substeps)
        self._channels = channels(setup.vessel)
        self._recorded = recorded_channels(setup.vessel)

    @property
    def scenario(self) -> Scenario:
        """The scenario, with the events added so far."""
        return self.setup.scenario

    def advance(self, samples: int) -> dict[str, NDArray[np.float32]]:
        """Simulate the next `samples` ticks, and return a float32 array for each channel.

        The values do not depend on how a run is divided into calls.
        """
        if samples <= 0:
            return {name: np.empty(0, np.float32) for name in self._channels}
        setup, start, stop = self.setup, self.tick, self.tick + int(samples)
        events = schedule(setup, start - AFTERMATH, stop)
        plan = Plan(
            with_squalls_joined(events),
            planned_headings(setup, start, stop + PLAN_MINUTES * MINUTE),
            track(setup),
        )
        sea = felt_weather(setup, events, start, stop)
        own, sensors = self._recorded
        names = [*own, *sensors, *CONDITIONS]
        table = np.empty((len(names), samples), np.float32)  # One large array gets huge pages.
        computed = dict(zip(names, table, strict=True))
        recorders = (
            recorder_of(own, table[: len(own)]),
            recorder_of(sensors, table[len(own) : len(own) + len(sensors)]),
        )

        changes = plan.changes() | (set() if self._ship.station.under_way else {start + 1})
        cuts = sorted({start, stop} | {tick for tick in changes if start < tick < stop})
        for first, last in pairwise(cuts):
            self._ship = apply_conditions(self._ship, setup, plan, first)
            span = first - start, last - start
            run_ticks(self._ship, sea, recorders, start, span)
            record_conditions(computed, start, span, self._ship, leg_at(plan.legs, first))
        self.tick = stop
        if np.isnan(computed["north"][-1]):  # A log would store this as a missing sample.
            raise InputError(
                "The simulation diverged. Check the vessel and weather for a wrong unit."
            )
        columns = sea._asdict() | computed
        return {name: columns[name] for name in self._channels}

    def add(self, event: AnyEvent) -> None:
        """Let `event` begin now, exactly as if the scenario had held it all along.

        An event that this vessel or scenario cannot take is an `InputError`, and changes nothing.
        """
        self.setup = with_event_added(self.setup, event, self.tick)

    def settle(self, ticks: int) -> Track:
        """Simulate `ticks` that nobody sees, and return the track of their last minute.

        The way back is skipped in them, so that no run begins far from the setpoint.
        """
        station = self._ship.station
        put_back, station.put_back = station.put_back, True
        samples = self.advance(ticks)
        station.put_back = put_back
        return last_minute(samples)

    def copy(self) -> Run:
        """A run that goes on from here exactly as this one would."""
        twin = copy.copy(self)
        twin._ship = copied(self._ship)
        return twin

    def redrawn(self, seed: int) -> Run:
        """A copy of this run in which gusts, waves, noise and future random events differ."""
        twin = self.copy()
        twin.setup = replace(self.setup, noise_seed=seed, redrawn_from=self.tick)
        return twin


def settled(setup: Setup, tick: int) -> tuple[Run, Track]:
    """Return a run that stands at `tick` with its lead-in behind it, and that lead-in's end."""
    run = Run(setup, tick - LEAD_IN)
    return run, run.settle(LEAD_IN)
