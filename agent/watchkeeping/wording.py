"""The words that go with the advice wherever it is shown."""

from collections.abc import Collection

from agent.advice.verdict import Advice, Level, Verdict
from agent.drift import HORIZON
from dpsim.scenario import AnyEvent, SensorEvent, ThrusterEvent
from dpsim.scenario.events import SensorOrder, unit_of
from dpsim.scenario.setup import affected_sensors, affected_thrusters
from dpsim.vessel import Vessel

FAULTS_NOTE = "Sudden faults cannot be foreseen. Stay within earshot."
TRUST_NOTE = "The position is trusted: a slow sensor fault would go unseen."

# The fields of events whose own names do not say what they add to, or which way they point.
_FIELD_TITLES = {
    "squall.wind": "extra wind",
    "squall.veer": "veers by",
    "current_surge.speed": "extra current",
    "wind_direction": "wind from",
    "wave_direction": "waves from",
    "current_direction": "current to",
    "direction": "towards",
    "rise": "rises in",
    "ramp": "changes in",
    "loss": "share lost",
    "share": "share left",
    "scale": "reading times",
    "offset": "angle error",
    "rate": "creeps by",
}


def horizon(verdict: Verdict) -> str:
    """Return the phrase that follows the verdict on the card."""
    return {
        Verdict.MAY_LEAVE: f"for the next {HORIZON} minutes",
        Verdict.WOULD_ALLOW_LEAVE: "in replay only: no leave on a real ship",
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


def event_name(event: AnyEvent, vessel: Vessel) -> str:
    """Return an event's title with what it strikes, such as "Thruster loss: Bow tunnel"."""
    struck: list[str] = []
    if isinstance(event, ThrusterEvent):
        struck = [vessel.thrusters[index].name for index in affected_thrusters(event, vessel)]
    elif isinstance(event, SensorEvent):
        sensors = vessel.sensor_groups[event.group]
        struck = [sensors[index].name for index in affected_sensors(event, vessel)]
    elif isinstance(event, SensorOrder):
        struck = [event.sensor]
    return ": ".join(filter(None, (event_title(event.kind), ", ".join(struck))))


def field_title(kind: str, name: str) -> str:
    """Return the name of an event's field in words, such as "extra wind" for a squall's `wind`."""
    return _FIELD_TITLES.get(f"{kind}.{name}") or _FIELD_TITLES.get(name, name.replace("_", " "))


def event_settings(event: AnyEvent, without: Collection[str] = ()) -> str:
    """Describe an event's fields, such as "duration 20 min, extra wind 12 m/s"."""
    fields, parts = type(event).model_fields, []
    for name, value in event.model_dump(exclude_none=True, exclude={"kind", *without}).items():
        text = f"{value:g} {unit_of(fields[name])}" if type(value) in (int, float) else value
        title = field_title(event.kind, name)
        parts.append(f"{title} {text}".replace(" °", "°").strip())
    return ", ".join(parts)
