"""The words that go with the advice wherever it is shown."""

from agent.advice.verdict import Advice, Level, Verdict
from agent.drift import HORIZON
from dpsim.scenario import AnyEvent
from dpsim.scenario.events import unit_of

FAULTS_NOTE = "Sudden faults cannot be foreseen. Stay within earshot."
TRUST_NOTE = "The position is trusted: a slow sensor fault would go unseen."


def horizon(verdict: Verdict) -> str:
    """Return the phrase that follows the verdict on the card."""
    return {
        Verdict.MAY_LEAVE: f"for the next {HORIZON} minutes",
        Verdict.STAY: "at the desk",
        Verdict.RETURN_NOW: "leave is withdrawn",
        Verdict.NO_ADVICE: "keep the watch yourself",
    }[verdict]


def class_titles(circle: float) -> tuple[str, ...]:
    """Return the three classes of drift in words, for a watch circle (m)."""
    return f"under {circle:g} m", f"{circle:g} to {2 * circle:g} m", f"over {2 * circle:g} m"


def certainty_level(advice: Advice) -> tuple[int, str]:
    """Return how certain the advice is: 0 to 3, and in words."""
    if advice.level is Level.NONE:
        return 0, "Never seen anything like this"
    return advice.level, f"{advice.level.name.capitalize()} certainty"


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
