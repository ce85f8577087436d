"""The words that go with the advice wherever it is shown."""

from agent.advice.verdict import Advice, Verdict
from agent.drift import HORIZON
from dpsim.scenario import AnyEvent
from dpsim.scenario.events import unit_of

CLASS_NAMES = ("under 5 m", "5 to 10 m", "over 10 m")
FAULTS_NOTE = "Sudden faults cannot be foreseen. Stay within earshot."

_HIGH, _MODERATE = 0.95, 0.75  # the least vote for the likelier side of 5 m, at each level


def horizon(verdict: Verdict) -> str:
    """Return the phrase that follows the verdict on the card."""
    return {
        Verdict.MAY_LEAVE: f"for the next {HORIZON} minutes",
        Verdict.STAY: f"at the desk for the next {HORIZON} minutes",
        Verdict.RETURN_NOW: "leave is withdrawn",
        Verdict.NO_ADVICE: "keep the watch yourself",
    }[verdict]


def percent(chance: float) -> str:
    """Format `chance` in whole per cent. Nothing is certain, so it never reads 0% or 100%."""
    return "<1%" if chance < 0.01 else ">99%" if chance > 0.99 else f"{chance:.0%}"


def certainty_level(advice: Advice) -> tuple[int, str]:
    """Return how certain it is which side of 5 m the drift will be: 0 to 3, and in words."""
    if advice.unfamiliar or advice.vote_risk is None:
        return 0, "Never seen anything like this"
    share = max(advice.vote_risk, 1 - advice.vote_risk)
    if advice.low_certainty or share < _MODERATE:
        return 1, "Low certainty"
    return (3, "High certainty") if share >= _HIGH else (2, "Moderate certainty")


def event_title(kind: str) -> str:
    """Return a kind of scenario event in words, such as "GPS jump" for "gps_jump"."""
    title = kind.replace("_", " ").capitalize().replace("Gps", "GPS")
    return title + (" fault" if kind.endswith(("_sensor", "gyro")) else "")


def event_settings(event: AnyEvent) -> str:
    """Describe an event's fields, such as "duration 20 min, wind 12 m/s"."""
    fields, parts = type(event).model_fields, []
    for name, value in event.model_dump(exclude_none=True, exclude={"kind"}).items():
        text = f"{value:g} {unit_of(fields[name])}" if isinstance(value, float) else value
        parts.append(f"{name.replace('_', ' ')} {text}".replace(" °", "°").strip())
    return ", ".join(parts)
