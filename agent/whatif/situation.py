"""Estimate the weather and the ship from the bridge's channels, in the form the simulator takes."""

from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np

from dpsim import Scenario, Setup, Vessel
from dpsim.engine.ensemble import Ensemble, State
from dpsim.log.channels import PLAN_MINUTES, Status
from dpsim.scenario import (
    GAINS,
    AnyEvent,
    Gain,
    HeadingChange,
    HeadingPlan,
    PowerLimit,
    ThrusterLoss,
    ThrusterWear,
)
from weather_data import VARIABLES, Weather
from weather_data.angles import bearing, signed
from weather_data.clock import DAY, HOUR, MINUTE, SECOND, STEP

from ..bridge.signals import Bridge
from ..bridge.trailing import Series
from ..drift import HORIZON
from ..features.sea_state import SeaState, sea_state
from .load_check import Correction, check_loads

AHEAD = HORIZON * MINUTE

_START = 14_000 * DAY  # Steady weather is the same on any day, so every run starts on this one.
_DAYS = 3.0  # No ensemble needs more weather than this.
_MOTION = 8 * SECOND  # Her speed and rate of turn are fitted to this much of the past.
_LEAST_TURN = 1.0  # degrees; a planned heading that is nearer than this is the present one


class Draw(IntEnum):
    """Each use of the simulator meets gusts and waves of its own."""

    SURVEY = auto()
    FINAL = auto()
    FRESH = auto()
    UNAIDED = auto()
    FAILURES = auto()


class UnknownSituation(Exception):
    """The readings do not give all that a simulation needs. The message says so to the operator."""


@dataclass(frozen=True)
class Situation:
    """What the bridge knows at one moment."""

    vessel: Vessel
    weather: Weather  # steady
    state: State
    gain: Gain
    faults: tuple[AnyEvent, ...]  # thrusters that are out or worn, and the power limit
    turn: HeadingChange | None  # the turn that is under way or planned
    # The hour on the clock. Answers within it meet the same waves, so that they do not flicker.
    seed: int

    @property
    def heading(self) -> float:
        """The heading that the controller holds now, in degrees."""
        return self.state.heading_setpoint

    @property
    def orders(self) -> list[AnyEvent]:
        """What will be ordered if the operator does nothing."""
        return [self.turn] if self.turn else []

    def ensemble(
        self, draw: Draw, members: int, sector: tuple[float, float] | None = None
    ) -> Ensemble:
        """Return runs of 15 minutes from here. The helm keeps to the `sector`."""
        # The sector is not validated again, as a heading may be rounded to just outside it.
        plan = HeadingPlan(mode="fixed", heading=self.heading).model_copy(update={"sector": sector})
        scenario = Scenario(gain=self.gain, events=self.faults).model_copy(update={"heading": plan})
        seed = int(np.random.SeedSequence([self.seed % 2**63, draw]).generate_state(1)[0])
        setup = Setup(self.vessel, self.weather, scenario, seed, _START)
        return Ensemble(setup, self.state, members, AHEAD)


def estimate(bridge: Bridge, tick: int) -> Situation:
    """Return the situation at `tick`, from a `bridge` that holds the hour that ends with it."""
    vessel, (weather, _) = bridge.vessel, sea_state(bridge)
    best = SeaState(*(each[-1:] for each in weather.best))
    state = _state(bridge)
    gain, power, lost = (_latest(bridge[n]) for n in ("gain", "power_limit", "thrusters_lost"))
    if np.isnan([*np.hstack(best), *np.hstack(state), gain, power, lost]).any():
        raise UnknownSituation("Readings that a simulation needs are missing.")

    correction = check_loads(bridge, weather.each_minute)
    faults: list[AnyEvent] = [PowerLimit(share=min(power / vessel.thruster_power, 1))]
    for index, wear in enumerate(correction.wear):
        if int(lost) >> index & 1:
            faults.append(ThrusterLoss(thruster=index + 1))
        elif wear:
            faults.append(ThrusterWear(thruster=index + 1, loss=wear))
    steady = _steady(best, correction, _latest(bridge["measured_depth"]))
    return Situation(
        vessel, steady, state, GAINS[round(gain)], tuple(faults), _turn(bridge), tick // HOUR
    )


def _steady(sea: SeaState, correction: Correction, depth: float) -> Weather:
    """Return the weather `sea`, corrected so that it gives the loads that the thrusters feel."""
    wind, current, waves = (complex(sea[i][0], sea[i + 1][0]) for i in (0, 2, 4))
    levels = {
        "wind_speed": abs(wind),
        "wind_direction": bearing(np.angle(wind, deg=True)),
        "wave_height": sea.wave_height[0] * correction.waves**0.5,
        "wave_period": sea.wave_period[0],
        "wave_direction": bearing(np.angle(waves, deg=True)),
        "current_speed": abs(current) * correction.current**0.5,
        "current_direction": bearing(np.angle(-current, deg=True)),
    }
    if not np.isnan(depth):  # It matters only to the noise of a reference on the seabed.
        levels["depth"] = depth
    possible = {
        name: float(np.clip(level, VARIABLES[name].lowest, VARIABLES[name].highest))
        for name, level in levels.items()
    }
    return Weather.steady(**possible, start=_START, days=_DAYS)


def _state(bridge: Bridge) -> State:
    north, east = bridge["estimate_north"], bridge["estimate_east"]
    heading, thrusters = bridge["heading_setpoint"], list(enumerate(bridge.vessel.thrusters))
    return State(
        north=_latest(north),
        east=_latest(east),
        north_speed=_rate(north + bridge.setpoint[0]),
        east_speed=_rate(east + bridge.setpoint[1]),
        heading=_latest(heading) + float(np.mean(bridge.heading_error[-_MOTION:])),
        turn_rate=_rate(signed(heading - heading[-1])),
        heading_setpoint=bearing(round(_latest(heading), 1)),
        thrusts=tuple(_latest(bridge.thruster(index, "feedback")) for index, _ in thrusters),
        angles=tuple(
            _latest(bridge.thruster(index, "angle_feedback")) if each.kind == "azimuth" else 0.0
            for index, each in thrusters
        ),
    )


def _turn(bridge: Bridge) -> HeadingChange | None:
    """Return the order for the planned heading, if that is due within 15 minutes."""
    setpoint, planned = bridge["heading_setpoint"], bridge["heading_planned"]
    if bridge.reports(Status.WEATHERVANING)[-1]:
        return None
    if not abs(signed(planned[-1] - setpoint[-1])) > _LEAST_TURN:
        return None
    # A plan shows a fixed time before it is ordered. An operator's order turns her at once.
    known_for = int(np.argmax(planned[::-1] != planned[-1])) or len(planned)
    turning = setpoint[-1] != setpoint[-1 - 2 * SECOND]
    minutes = 0.0 if turning else max(PLAN_MINUTES - known_for / MINUTE, 0)
    heading = bearing(round(_latest(planned), 1))
    return HeadingChange(heading=heading, after=minutes) if minutes < HORIZON else None


def _latest(readings: Series) -> float:
    return float(readings[-1])


def _rate(readings: Series) -> float:
    """Return the slope, per second, of a straight line through the latest readings."""
    seconds = STEP * (np.arange(_MOTION) - (_MOTION - 1) / 2)
    return float(seconds @ readings[-_MOTION:] / (seconds @ seconds))
