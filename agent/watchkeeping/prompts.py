"""What the card tells the operator to do about a fault, the weather or an earlier order."""

import math
from typing import TYPE_CHECKING, NamedTuple

from dpsim.log.channels import SensorState
from dpsim.scenario import GainChange, HeadingChange
from weather_data.angles import signed

from . import orders
from .health import thruster_health
from .orders import Proposal, joined
from .readings import Readings, SensorReading

if TYPE_CHECKING:
    from ..whatif.results import Remedy

_PUSHING = 10.0  # per cent of nominal thrust; a thruster that gives less does no harm


class Prompt(NamedTuple):
    """What would help, in a sentence or two, and the orders that would do it, if there are any."""

    text: str
    proposal: Proposal | None = None
    current: bool = True  # False for an old answer, and for a note that there is none yet


def about_faults(readings: Readings) -> Prompt | None:
    """Return what to do about a thruster or a sensor. It rests on the instruments alone."""
    return _runaway(readings) or _conflict(readings)


def about_weather(remedy: Remedy, readings: Readings) -> Prompt | None:
    """Return `remedy` with the orders that follow its suggestion."""
    if (suggestion := remedy.suggestion) is None:
        return Prompt(remedy.text) if remedy.text else None
    heading, gain = HeadingChange(heading=suggestion.heading), GainChange(gain=suggestion.gain)
    # A suggestion without a turn may be to hold her heading, in place of a turn that is planned.
    replanned = abs(signed(readings.now("heading_planned") - suggestion.heading)) > 1
    wanted: orders.Orders
    if suggestion.gain == readings.gain:
        wanted = (heading,)
    elif suggestion.turn or (replanned and not readings.weathervaning):
        wanted = heading, gain
    else:
        wanted = (gain,)
    return Prompt(remedy.text, orders.proposal_of("What would help", [wanted], readings))


def about_deselected(readings: Readings) -> Prompt | None:
    """Offer deselected references again, if they agree and nothing else confirms the position."""
    used = {each.principle for each in readings.references if not each.deselected}
    agreeing = [
        each
        for each in readings.references
        if each.deselected
        and not each.state & (SensorState.SILENT | SensorState.FROZEN)
        and each.principle not in used
        and _agrees(each, readings)
    ]
    if len(used) > 1 or not agreeing:
        return None
    wanted = orders.switched(agreeing)
    purpose = "to confirm the position" if used else "to end the dead reckoning"
    text = f"{orders.in_words(wanted, readings)} {purpose}."
    return Prompt(text, orders.proposal_of("Sensors", [wanted], readings))


def _agrees(deselected: SensorReading, readings: Readings) -> bool:
    """Return whether the vote would let a reference agree with all of those that are in use."""
    from dpsim.sensors.voting import agreeing_distance  # The console starts without the compiler.

    vessel, depth = readings.vessel, 0.0 if readings.lacks("depth") else readings.now("depth")
    index = [each.name for each in vessel.references].index
    return all(
        deselected.apart
        < agreeing_distance(vessel, index(deselected.name), index(each.name), depth)
        for each in readings.references
        if not each.deselected
    )


def _runaway(readings: Readings) -> Prompt | None:
    faults = thruster_health(readings)
    pushing = [
        each
        for each in readings.thrusters
        if faults[each.name] and not each.lost and abs(each.feedback) > _PUSHING
    ]
    if not pushing:
        return None
    text = f"Stop {pushing[0].name}: it is pushing, and does not obey."
    return Prompt(text, orders.switch_thrusters(readings, pushing))


def _name_of(side: list[SensorReading]) -> str:
    """Name the sensors of one principle as one."""
    gnss = len(side) > 1 and side[0].principle == "gnss"
    return "GNSS" if gnss else "/".join(each.name for each in side)


def _conflict(readings: Readings) -> Prompt | None:
    """Set out the sides of a dispute. The readings cannot say which of them is wrong."""
    disputed = [each for each in readings.sensors if SensorState.DISPUTED in each.state]
    sides: dict[str, list[SensorReading]] = {}
    for sensor in disputed:
        if sensor.group == disputed[0].group and not sensor.deselected:
            sides.setdefault(sensor.principle, []).append(sensor)
    if len(sides) < 2:
        return None
    names = joined([_name_of(side) for side in sides.values()])
    apart = readings.now("disagreement") if disputed[0].group == "reference" else math.nan
    text = f"{names} are {apart:.1f} m apart." if apart > 0 else f"{names} disagree."
    if len(sides.get("gnss", ())) > 1:
        text += " GNSS receivers can creep together, so they count as one."
    proposal = orders.proposal_of("Sensors", map(orders.switched, sides.values()), readings)
    return Prompt(f"{text} No majority says which is wrong: deselect the one you doubt.", proposal)
