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
from weather_data import VARIABLES, Means, Weather
from weather_data.angles import bearing, signed
from weather_data.clock import DAY, HOUR, MINUTE, SECOND, STEP, to_times
from weather_data.variables import is_direction, make_records

from ..bridge.signals import Bridge
from ..bridge.trailing import Series
from ..drift import HORIZON
from ..features.loading import loading
from ..features.sea_state import SeaState, sea_state
from .coming_weather import coming_weather
from .load_check import Correction, check_loads

AHEAD = HORIZON * MINUTE

_START = 14_000 * DAY  # The date makes no difference, so every run starts on this one.
_LONGEST = DAY  # No ensemble needs more weather than this.
_RECORD_INTERVAL = 30 * MINUTE
# The standard deviation of the true weather about its estimate: degrees, or else a share.
_ERRORS = {
    "wind_speed": 0.06,
    "wind_direction": 5.0,
    "wave_height": 0.06,
    "wave_period": 0.06,
    "wave_direction": 7.0,
}
_USUAL_DEPTH = 50.0  # m; the depth matters only to the noise of a reference on the seabed
_MOTION = 5 * SECOND  # Her speed and rate of turn are fitted to this much of the past.
# This share of that speed is drift. The rest is wave motion that the observer lets through.
_SLOW_SHARE = 0.7
_YAWING = 10 * SECOND  # Her heading is the mean over this time, which evens out the waves.
_LEAST_WEAR, _REVERSED = 0.02, 1.2  # shares of a thruster's thrust that seem to be lost
_LEAST_TURN = 1.0  # degrees; a planned heading that is nearer than this is the present one


class Draw(IntEnum):
    """What a simulation is for. Each purpose has its own random gusts and waves."""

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
    means: Means  # the weather, with one value of each variable
    state: State
    gain: Gain
    faults: tuple[AnyEvent, ...]  # thrusters that are out or worn, and the power limit
    turn: HeadingChange | None  # the turn that is under way or planned
    failure_share: float  # of her capability that the load takes after the worst single failure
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
        random = np.random.default_rng([self.seed % 2**63, draw])
        # Headings are compared in the estimate itself. Any figure that is stated allows for doubt.
        weather = _weather(self.means, draw not in (Draw.SURVEY, Draw.FINAL), random)
        setup = Setup(self.vessel, weather, scenario, int(random.integers(2**63)), _START)
        return Ensemble(setup, self.state, members, AHEAD)


def estimate(bridge: Bridge, tick: int) -> Situation:
    """Return the situation at `tick`, from a `bridge` that holds the hour that ends with it."""
    vessel, (weather, _) = bridge.vessel, sea_state(bridge)
    best = coming_weather(weather.each_minute, vessel)
    state = _state(bridge)
    gain, power, lost = (_latest(bridge[n]) for n in ("gain", "power_limit", "thrusters_lost"))
    if np.isnan([*np.hstack(best), *np.hstack(state), gain, power, lost]).any():
        raise UnknownSituation("Readings that a simulation needs are missing.")

    correction = check_loads(bridge, weather.each_minute)
    faults: list[AnyEvent] = [PowerLimit(share=min(power / vessel.thruster_power, 1))]
    for index, wear in enumerate(correction.wear):
        if int(lost) >> index & 1:
            faults.append(ThrusterLoss(thruster=index + 1))
        elif wear > _REVERSED:
            raise UnknownSituation(f"{vessel.thrusters[index].name} may be pushing the wrong way.")
        elif wear >= _LEAST_WEAR:
            faults.append(ThrusterWear(thruster=index + 1, loss=min(wear, 1)))
    means = _means(best, correction, _latest(bridge["measured_depth"]))
    share = _latest(loading(bridge, weather)["failure_share"])
    return Situation(
        vessel, means, state, GAINS[round(gain)], tuple(faults), _turn(bridge), share, tick // HOUR
    )


def _means(sea: SeaState, correction: Correction, depth: float) -> Means:
    """Return the weather `sea`, corrected so that it gives the loads that the thrusters feel."""
    return Means(
        wind_speed=np.hypot(sea.wind_north, sea.wind_east),
        wind_direction=np.degrees(np.arctan2(sea.wind_east, sea.wind_north)),
        wave_height=sea.wave_height * correction.waves**0.5,
        wave_period=sea.wave_period.astype(float),
        wave_direction=np.degrees(np.arctan2(sea.wave_east, sea.wave_north)),
        current_speed=np.hypot(sea.current_north, sea.current_east) * correction.current**0.5,
        current_direction=np.degrees(np.arctan2(-sea.current_east, -sea.current_north)),
        depth=np.array([_USUAL_DEPTH if np.isnan(depth) else depth]),
    )


def _weather(means: Means, doubt: bool, random: np.random.Generator) -> Weather:
    """Return steady weather of `means`. With `doubt`, add the errors of their estimate."""
    ticks = np.arange(_START, _START + _LONGEST, _RECORD_INTERVAL)
    values = {}
    for name, mean in means._asdict().items():
        # Every second record strays the other way, so that the errors cancel over any few runs.
        errors = np.outer(random.normal(size=len(ticks) // 2), [1, -1]).ravel()
        errors *= doubt * _ERRORS.get(name, 0)
        limits = VARIABLES[name].lowest, VARIABLES[name].highest
        strayed = bearing(mean + errors) if is_direction(name) else mean * np.exp(errors)
        values[name] = np.clip(strayed, *limits)
    return Weather(make_records(to_times(ticks), values, anemometer_height=10.0, tide=False))


def _state(bridge: Bridge) -> State:
    north, east = bridge["estimate_north"], bridge["estimate_east"]
    heading, thrusters = bridge["heading_setpoint"], list(enumerate(bridge.vessel.thrusters))
    return State(
        north=_latest(north),
        east=_latest(east),
        north_speed=_SLOW_SHARE * _rate(north + bridge.setpoint[0]),
        east_speed=_SLOW_SHARE * _rate(east + bridge.setpoint[1]),
        heading=_latest(heading) + float(np.mean(bridge.heading_error[-_YAWING:])),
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
