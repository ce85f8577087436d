"""Put what the simulations found into sentences."""

from dpsim.scenario import Gain

from ..advice import percents
from ..drift import HORIZON
from .results import Suggestion

HOLDS = "She has the thrust to hold if a switchboard fails."
NO_REDUNDANCY = "She claims no redundancy, so leave does not depend on the worst single failure."

_WORTH_TELLING = 0.03  # The risk after the turn is given too, if it is lower by this much.
_WIDE_TURN = 150.0  # degrees; from here on it is not plain which way she will turn
_IN_MINUTES = 120.0  # s; a longer time is given in minutes


def suggestion(best: Suggestion, gain: Gain, turn_planned: bool, cap: float) -> str:
    """Say what to order, given the present `gain` and whether a turn is planned or under way."""
    actions = []
    if best.turn:
        side = f" to {'starboard' if best.turn > 0 else 'port'}" * (abs(best.turn) >= _WIDE_TURN)
        actions.append(f"turn{side} to {best.heading:03.0f}°")
    elif turn_planned:
        actions.append(f"hold {best.heading:03.0f}°")
    if best.gain != gain:
        actions.append(f"select {best.gain} gain")
    return f"{' and '.join(actions).capitalize()}: {_outlook(best, 'would', cap)}."


def turn_under_way(best: Suggestion, cap: float) -> str:
    return f"Let her finish the turn: {_outlook(best, 'should', cap)}."


def nothing_helps(limited: bool) -> str:
    """Say that no action helps, within a sector if the headings are `limited`."""
    return f"No {'allowed ' * limited}turn or change of gain would help much."


def drift_off(failure: str, circle: float, inner: float | None, outer: float | None) -> str:
    """Say when she would pass the watch circle (m) and twice that, given the seconds to each."""
    if inner is None:
        return f"After {failure} she would hold within {circle:g} m for {HORIZON} minutes."
    first = f"pass {circle:g} m {_when(inner)}"
    if outer is None:
        return f"After {failure} she would {first}, but stay within {2 * circle:g} m."
    return f"After {failure} she would {first} and {2 * circle:g} m {_when(outer)}."


def _outlook(best: Suggestion, verb: str, cap: float) -> str:
    text = f"the risk {verb} be {_about(best.risk, cap)}"
    if best.risk - best.settled_risk >= _WORTH_TELLING:
        text += f", then {_about(best.settled_risk, cap)} once she has settled"
    return text


def _about(risk: float, cap: float) -> str:
    text = percents.risk(risk, cap)
    return f"about {text}" if text[0].isdigit() else text


def _when(seconds: float) -> str:
    if seconds < 1:
        return "at once"
    return f"in {seconds:.0f} s" if seconds < _IN_MINUTES else f"in {seconds / 60:.0f} minutes"
