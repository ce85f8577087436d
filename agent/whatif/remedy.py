"""Decide whether the best heading and gain are worth ordering, and say so."""

import math

from weather_data.angles import signed

from ..advice.verdict import Advice
from ..bridge.findings import Guard
from . import wording
from .results import Remedy
from .risk import Peaks, matching_radius, risk_of
from .search import Search
from .sector import Sector
from .survey import SPACING, Survey

_HELPS = 0.75  # An action must bring the risk down to this share of what it is without it.
_NOISE = 0.02  # It may seem to add this much to the risk of the next 15 minutes.
# If her simulated drift stays under this share of the circle, the weather is not the problem.
_HARMLESS = 0.4
# With one of these the card names a cause other than the weather.
_OTHER_CAUSES = Guard.THRUSTER | Guard.SENSOR_OUT | Guard.SETTINGS


def remedy(advice: Advice, risk: float, peaks: Peaks, survey: Survey, sector: Sector) -> Remedy:
    """Return what to do about the card's `risk`, given the `peaks` of runs without any action."""
    circle, low, now = advice.watch_circle, advice.cap / 2, survey.situation
    # If the card's risk is above the simulated one, shrink the circle halfway to where they agree.
    radius = min(circle, math.sqrt(circle * matching_radius(peaks, risk, circle)))
    unaided, other_cause = risk_of(peaks, radius), bool(advice.guards & _OTHER_CAUSES)
    harmless = survey.peaks(now.heading).max() < _HARMLESS * circle
    if not now.turn and (harmless or (other_cause and unaided <= low)):
        return Remedy()

    ceiling = (risk + unaided) / 2 + _NOISE
    best = Search(survey, sector, radius, ceiling).best()
    beats_card = best.settled_risk < _HELPS * risk
    turning_to = now.turn.heading if now.turn and not now.turn.after else None
    same_way = turning_to is not None and abs(signed(best.heading - turning_to)) <= SPACING
    if beats_card and same_way and best.gain == now.gain:
        return Remedy(wording.turn_under_way(best, advice.cap))

    changes = best.turn or best.gain != now.gain or now.turn
    beats_nothing = best.settled_risk < max(_HELPS * unaided, low) and best.risk <= ceiling
    if changes and beats_card and beats_nothing:
        return Remedy(wording.suggestion(best, now.gain, bool(now.turn), advice.cap), best)
    return Remedy() if other_cause else Remedy(wording.nothing_helps(limited=bool(sector.edges)))
