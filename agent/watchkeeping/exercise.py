"""Set up a live exercise: its start, and the time simulated before the operator sees it."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dpsim.scenario import Scenario
from dpsim.scenario.schedule import check_event_times
from dpsim.scenario.setup import Setup
from dpsim.simulation import prepare
from dpsim.vessel import Vessel
from weather_data import InputError, Weather, spans
from weather_data.clock import HOUR, MINUTE, to_text

from ..advice.advisor import LOOK_BACK

if TYPE_CHECKING:
    from ..advice.advisor import Advisor

_WATCH = 4 * HOUR  # the chosen weather should last this long before and after the opening
_WORKING_WIND, _WORKING_WAVES = 7.0, 1.0  # m/s and m: an ordinary working day


class Exercise(NamedTuple):
    setup: Setup
    opening: int  # the first tick that the operator sees
    trained_on: bool  # whether the model was trained on this weather


def plan(
    advisor: Advisor,
    weather: Weather,
    vessel: Vessel,
    scenario: Scenario,
    seed: int | None = None,
    opening: int | None = None,
) -> Exercise:
    """Plan an exercise whose `opening` tick leaves the advisor enough history to advise at once.

    By default it opens in ordinary working weather that the model was not trained on. An event's
    `after` counts from the opening. A scenario that fixes its own start, as one saved from a live
    run does, keeps the times of its events.
    """
    trained = advisor.trained_on_weather(weather.digest)
    if scenario.start is not None:
        setup = prepare(weather=weather, vessel=vessel, scenario=scenario, seed=seed)
        ahead = spans.clip(weather.spans, setup.start, weather.stop)
        first, last = ahead[0]
        if opening is None:
            stated = scenario.look_back is not None
            opening = setup.opening if stated else first + _look_back(first, last)
        _span_at(ahead, opening)
    else:
        opening = _working_day(weather, trained) if opening is None else opening // MINUTE * MINUTE
        unseen = LOOK_BACK if scenario.look_back is None else round(scenario.look_back) * MINUTE
        start = max(_span_at(weather.spans, opening)[0], opening - unseen)
        scenario = scenario.model_copy(update={"look_back": (opening - start) / MINUTE})
        setup = prepare(weather=weather, vessel=vessel, scenario=scenario, start=start, seed=seed)
    check_event_times(setup, weather.stop)
    return Exercise(setup, opening, bool(spans.clip(trained, opening, opening + 1)))


def _span_at(stretches: list[spans.Span], tick: int) -> spans.Span:
    for first, last in stretches:
        if first <= tick < last:
            return first, last
    raise InputError(
        f"There is no weather at {to_text(tick)}. This run has weather from "
        f"{to_text(stretches[0][0])} to {to_text(stretches[-1][1])} UTC, apart from any long gaps."
    )


def _look_back(first: int, last: int) -> int:
    """Return the ticks to simulate before the opening: LOOK_BACK, or half of a short record."""
    return min(LOOK_BACK, (last - first) // 2 // MINUTE * MINUTE)


def _working_day(weather: Weather, trained: list[spans.Span]) -> int:
    """Return the tick whose weather is most like a working day's.

    It lies outside the spans that the model was `trained` on, unless they cover all the weather.
    """
    unseen = spans.as_list(spans.subtract(weather.spans, spans.union(trained)))
    stretches = unseen or weather.spans
    longest = max(last - first for first, last in stretches)
    roomy = [span for span in stretches if span[1] - span[0] >= min(longest, 3 * LOOK_BACK)]
    hours = []
    for first, last in roomy:
        earliest = first + _look_back(first, last)
        hours.append(np.arange(earliest, max(earliest + 1, last - LOOK_BACK), HOUR))
    ticks = np.concatenate(hours)
    misfit = np.zeros(len(ticks))
    for later in range(-_WATCH, _WATCH + 1, _WATCH // 2):
        means = weather.means(ticks + later)
        misfit += np.abs(means.wind_speed / _WORKING_WIND - 1)
        misfit += np.abs(means.wave_height / _WORKING_WAVES - 1)
    return int(ticks[misfit.argmin()])
