"""Find the heading and gain that would help most.

An option's cost is its risk in the next 15 minutes, with the turn, plus its risk once settled. Each
stage simulates fewer options for longer. The best of many noisy estimates looks better than it is,
so the winner's risk is then taken from runs that had no part in the choice.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dpsim.control.guidance import TURN_RATE
from dpsim.engine.ensemble import Ensemble
from dpsim.scenario import GAINS, AnyEvent, Gain, GainChange, HeadingChange
from weather_data.angles import bearing, signed
from weather_data.clock import HOUR, STEP

from .results import Suggestion
from .risk import peaks_of, risk_of
from .sector import Sector
from .situation import AHEAD, Draw
from .survey import HEADINGS, LONG_RUN, Survey

_LEAST_TURN = 5.0  # degrees
_TRIED_GAINS = 3  # headings on which the other gains are tried
_FINALISTS = 4
_FINAL_RUNS = 12
_FRESH_RUNS = 56
_FRESH_SETTLED = 10 * HOUR
_BLUR = 0.12  # Options are ranked on few runs, so with more blur than a stated risk has.
# Among options that are all but equal, the smaller change wins. These costs are risks.
_COST_OF_DEGREE = 0.003 / 90
_COST_OF_GAIN = 0.002
_COST_OF_RAISING = 3.0  # times the risk that a turn has above the ceiling
_HORIZON_TURN = math.degrees(TURN_RATE) * AHEAD * STEP  # degrees that she turns in 15 minutes
_ALONG_TURN = np.linspace(0, 1, 24)
_NEARLY_SURE = 0.999


class Option(NamedTuple):
    heading: float  # degrees
    gain: Gain

    @property
    def orders(self) -> list[AnyEvent]:
        return [HeadingChange(heading=self.heading), GainChange(gain=self.gain)]


class Search:
    """Looks among the headings of `sector` for the least risk of leaving `circle` (m).

    It avoids any turn that would raise the next 15 minutes' risk above `ceiling`.
    """

    def __init__(self, survey: Survey, sector: Sector, circle: float, ceiling: float) -> None:
        self._survey, self._sector, self._circle, self._ceiling = survey, sector, circle, ceiling
        self._now = survey.situation
        self._all_round = [self._settled_risk(Option(each, self._now.gain)) for each in HEADINGS]

    def best(self) -> Suggestion:
        """Return the best option with its fresh risks. It may be the present heading and gain."""
        options = sorted(
            (Option(h, self._now.gain) for h in self._headings()), key=self._rough_cost
        )
        with_gains = [each._replace(gain=g) for each in options[:_TRIED_GAINS] for g in GAINS]
        finalists = sorted(with_gains, key=self._rough_cost)[:_FINALISTS]
        runs = self._now.ensemble(Draw.FINAL, _FINAL_RUNS, self._sector.edges)
        winner = min(finalists, key=lambda option: self._simulated_cost(option, runs))

        fresh = self._now.ensemble(Draw.FRESH, _FRESH_RUNS, self._sector.edges)
        risk = risk_of(peaks_of(fresh.ahead(winner.orders, _FRESH_RUNS, AHEAD)), self._circle)
        settled = risk_of(peaks_of(fresh.settled(winner.orders, _FRESH_SETTLED)), self._circle)
        return Suggestion(*winner, risk, round(self._turn(winner), 1), settled)

    def _headings(self) -> list[float]:
        """Return the present heading, the surveyed ones and the sector's edges, where allowed."""
        present, edges = self._now.heading, map(bearing, self._sector.edges or ())
        others = dict.fromkeys([*filter(self._sector.allows, HEADINGS), *edges])
        return [present, *(each for each in others if abs(signed(each - present)) >= _LEAST_TURN)]

    def _turn(self, option: Option) -> float:
        return self._sector.turn(self._now.heading, option.heading)

    def _cost(self, option: Option, with_turn: float, settled: float) -> float:
        turn, other_gain = abs(self._turn(option)), option.gain != self._now.gain
        raised = max(with_turn - self._ceiling, 0) if turn else 0
        change = _COST_OF_DEGREE * turn + _COST_OF_GAIN * other_gain
        return with_turn + settled + _COST_OF_RAISING * raised + change

    def _rough_cost(self, option: Option) -> float:
        """Estimate the cost from settled runs, by the time that she spends on each heading."""
        turn, settled = self._turn(option), self._settled_risk(option)
        passed = self._now.heading + turn * _ALONG_TURN
        on_the_way = np.interp(passed, HEADINGS, self._all_round, period=360)
        turning = min(abs(turn) / _HORIZON_TURN, 1)  # the share of the 15 minutes
        hazard = turning * _hazard(on_the_way).mean() + (1 - turning) * _hazard(settled)
        return self._cost(option, float(1 - np.exp(-hazard)), settled)

    def _settled_risk(self, option: Option) -> float:
        return risk_of(self._survey.peaks(*option), self._circle, _BLUR)

    def _simulated_cost(self, option: Option, runs: Ensemble) -> float:
        """Find the cost from `runs` of the turn itself, and from a longer settled run."""
        with_turn = peaks_of(runs.ahead(option.orders, _FINAL_RUNS, AHEAD))
        settled = self._survey.peaks(*option, LONG_RUN)
        risks = (risk_of(peaks, self._circle, _BLUR) for peaks in (with_turn, settled))
        return self._cost(option, *risks)


def _hazard(risk: ArrayLike) -> NDArray[np.float64]:
    """Return the mean number of excursions in 15 minutes that gives this risk, as a Poisson law."""
    return -np.log1p(-_NEARLY_SURE * np.asarray(risk))
