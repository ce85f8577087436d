"""The operator's orders: those that can be given now, in words, and what each would lead to."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dpsim.scenario import (
    GAINS,
    GainChange,
    HeadingChange,
    SensorDeselect,
    SensorReselect,
    SetpointChange,
    ThrusterStart,
    ThrusterStop,
)
from weather_data.angles import signed

from .readings import Readings, SensorReading, ThrusterReading
from .units import bearing_text

type AnyOrder = (
    SetpointChange
    | HeadingChange
    | GainChange
    | ThrusterStop
    | ThrusterStart
    | SensorDeselect
    | SensorReselect
)
type Orders = tuple[AnyOrder, ...]  # given together, with one confirmation

_RESELECTED = "Its offset is kept, and it is tested against the others before it is used."
_NONE_LEFT = {
    "reference": "No reference will be left: the DP system will go on by dead reckoning.",
    "gyro": "No gyro will be left: the DP system will go on by dead reckoning.",
    "anemometer": "No anemometer will be left: the last wind will stay in use.",
}
_UNCONFIRMED = {
    "reference": "No second principle will confirm the position.",
    "gyro": "No second gyro will confirm the heading.",
}


class Proposal(NamedTuple):
    """Orders for the operator to choose from and confirm. The first option is the default."""

    title: str
    options: dict[str, Orders]  # by the words with which each is offered


def move(readings: Readings, north: float = 0.0, east: float = 0.0) -> Proposal:
    """Propose a setpoint this many metres north and east of the present one."""
    now_north, now_east = readings.setpoint
    order = SetpointChange(north=round(now_north + north, 2), east=round(now_east + east, 2))
    return Proposal("Setpoint", {"Move": (order,)})


def turn(readings: Readings, heading: float | None = None) -> Proposal:
    """Propose to hold `heading` (degrees), by default the present setpoint, or to weathervane."""
    heading = readings.now("heading_setpoint") if heading is None else heading
    held = HeadingChange(heading=round(heading) % 360)
    return Proposal("Heading", {"Hold a heading": (held,), "Weathervane": (HeadingChange(),)})


def choose_gain(readings: Readings) -> Proposal:
    """Propose each gain but the present one, the highest first."""
    gains = (gain for gain in reversed(GAINS) if gain != readings.gain)
    return proposal_of("Gain", [(GainChange(gain=gain),) for gain in gains], readings)


def switch_thrusters(
    readings: Readings, thrusters: Sequence[ThrusterReading] | None = None
) -> Proposal:
    """Propose to stop any one of `thrusters`, by default of all, or to restart a stopped one."""

    def switch(thruster: ThrusterReading) -> Orders:
        kind = ThrusterStart if thruster.stopped_by_order else ThrusterStop
        return (kind(thruster=thruster.name),)

    return proposal_of("Thrusters", map(switch, thrusters or readings.thrusters), readings)


def switch_sensors(readings: Readings, sensors: Sequence[SensorReading] | None = None) -> Proposal:
    """Propose to deselect any one of `sensors`, by default of all, or to reselect one."""
    options = (switched([sensor]) for sensor in sensors or readings.sensors)
    return proposal_of("Sensors", options, readings)


def switched(sensors: Iterable[SensorReading]) -> Orders:
    """Return the orders that reselect those of `sensors` that are deselected, and the reverse."""
    return tuple(
        (SensorReselect if each.deselected else SensorDeselect)(sensor=each.name)
        for each in sensors
    )


def proposal_of(title: str, options: Iterable[Orders], readings: Readings) -> Proposal:
    """Propose `options`, each in its own words."""
    return Proposal(title, {in_words(orders, readings): orders for orders in options})


def joined(words: Sequence[str]) -> str:
    """Return `words` as in "GNSS 1, GNSS 2 and Acoustic"."""
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def in_words(orders: Orders, readings: Readings) -> str:
    """Return `orders` as a command, such as "Turn to 300° and select high gain"."""
    objects: dict[str, list[str]] = {}
    for order in orders:
        verb, what = _phrase(order, readings)
        objects.setdefault(verb, []).append(what)
    text = joined([f"{verb} {joined(whats)}" for verb, whats in objects.items()])
    return text[0].upper() + text[1:]


def _phrase(order: AnyOrder, readings: Readings) -> tuple[str, str]:
    match order:
        case HeadingChange(heading=float(heading)):
            return "turn to", bearing_text(heading)
        case HeadingChange():
            return "keep the bow", "into the weather"
        case GainChange():
            return "select", f"{order.gain} gain"
        case SetpointChange():
            north, east = step_of(order, readings)
            if (metres := math.hypot(north, east)) < 0.05:
                return "hold the setpoint", "where it is"
            towards = bearing_text(math.degrees(math.atan2(east, north)))
            return "move the setpoint", f"{metres:.1f} m towards {towards}"
        case ThrusterStop():
            return "stop", str(order.thruster)
        case ThrusterStart():
            return "restart", str(order.thruster)
        case SensorDeselect():
            return "deselect", order.sensor
        case SensorReselect():
            return "reselect", order.sensor


def step_of(order: SetpointChange, readings: Readings) -> tuple[float, float]:
    """Return the metres north and east from the present setpoint to that of `order`."""
    north, east = readings.setpoint
    return order.north - north, order.east - east


def consequence(orders: Orders, readings: Readings) -> str:
    """Say what the operator should know before confirming `orders`."""
    match orders[0]:
        case HeadingChange(heading=float(heading)):
            degrees = abs(signed(heading - readings.now("heading_setpoint")))
            return f"That is {degrees:.0f}° from the present heading. She turns 20° a minute."
        case HeadingChange():
            return "The heading will follow the mean wind and waves."
        case GainChange():
            return (
                f"The gain is {readings.gain} now. A higher one holds closer, and uses more thrust."
            )
        case SetpointChange() as order:
            minutes = math.hypot(*step_of(order, readings)) / order.speed / 60
            return f"That takes about {math.ceil(minutes)} min." if minutes >= 0.01 else ""
        case ThrusterStop(thruster=name):
            return _without_thruster(str(name), readings.thrusters)
        case ThrusterStart():
            return "If it had a fault, that is still there."
        case SensorReselect(sensor=name):
            apart = next(each.apart for each in readings.sensors if each.name == name)
            reads = f"It reads {apart:.1f} m from the position in use. " if apart >= 0 else ""
            return reads + _RESELECTED
    names = {order.sensor for order in orders if isinstance(order, SensorDeselect)}
    return _without_sensors(names, readings.sensors)


def _without_thruster(name: str, thrusters: Sequence[ThrusterReading]) -> str:
    left = sum(not each.lost and each.name != name for each in thrusters)
    if not left:
        return "No thruster will be left: she will drift off."
    return f"{left} of {len(thrusters)} thrusters will be left. No leave is given until it runs."


def _without_sensors(names: set[str], sensors: Sequence[SensorReading]) -> str:
    group = next(each.group for each in sensors if each.name in names)
    left = [e for e in sensors if e.group == group and not e.deselected and e.name not in names]
    if not left:
        return _NONE_LEFT[group]
    alone = len({each.principle for each in left}) < 2
    warning = _UNCONFIRMED.get(group, "") if alone else ""
    return f"{joined([each.name for each in left])} will be left. {warning}".strip()


def alert_source(order: AnyOrder) -> str | None:
    """Return the source of the alert about the thruster or sensor that `order` names, if any."""
    if isinstance(order, ThrusterStop | ThrusterStart):
        return f"thruster {order.thruster}"
    if isinstance(order, SensorDeselect | SensorReselect):
        return f"sensor {order.sensor}"
    return None
