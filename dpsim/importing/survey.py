"""Match the sensors that were found with those of a vessel, and choose which are used."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from weather_data import InputError
from weather_data.table.columns import plain

from ..log import channels as glossary
from ..log.channels import Channel
from ..nmea.geodesy import offset_of
from ..nmea.sentences import THEORETICAL, Quantity, thruster_numbers
from ..settings import validate
from ..vessel import Vessel, load_vessel
from . import estimates
from .installation import GROUPS, Entry, Installation
from .sensors import BRIDGED, Sensor, find_sensors, fullest
from .store import Store

_ADDRESS = re.compile(r"\d+(\.\d+){3}")  # A feed's sender is no name for a sensor.
_CURRENT = "measured_current_speed", "measured_current_direction"


class NoPositionError(InputError):
    """No sensor has given a position that can be used."""


def survey(
    store: Store,
    vessel: Vessel | None = None,
    further: Mapping[str, Channel] = {},
    keep_midships: bool = False,
) -> Installation:
    """Work out the installation from the readings so far.

    Args:
        vessel: The ship's description, if there is one.
        further: Channels that the simulator does not have.
        keep_midships: Whether midships must stay the same point as more readings come. It always
            does if the files give a setpoint.

    Raises:
        NoPositionError: There is no position reference.
    """
    found = find_sensors(store)
    ship = _choose_redundant(found, vessel or unknown_vessel())
    ship.orders = {
        name: fullest(found[name])
        for name in (Quantity.SETPOINT, Quantity.ON_STATION)
        if name in found
    }
    entries = {group: _match(ship, group) for group in GROUPS}
    estimates.add_offsets(ship, "gyros", entries["gyros"])
    estimates.add_offsets(ship, "anemometers", entries["anemometers"])
    stated, keep_midships = found.get(Quantity.ANTENNA, []), keep_midships or bool(ship.orders)
    estimates.place_antennas(ship, entries["references"], stated, keep_midships)
    estimates.allow_for_rounding(ship, entries)
    _give_names(ship, entries)
    fitted = {group: own or [{"name": f"No {group}"}] for group, own in entries.items()}
    ship.vessel = validate(ship.vessel.model_dump() | fitted, Vessel, "The ship's sensors")
    estimates.find_targets(ship, found.get(Quantity.TRANSPONDER, []))
    _choose_single(ship, found, further)
    return ship


def unknown_vessel() -> Vessel:
    """Return a vessel whose hull and thrusters are only stand-ins."""
    return load_vessel().model_copy(update={"name": "Unknown vessel", "estimated": ("all",)})


def _choose_redundant(found: dict[str, list[Sensor]], vessel: Vessel) -> Installation:
    gyros, winds = found.get(Quantity.HEADING, []), found.get(Quantity.WIND, [])
    relative = [each for each in winds if each.signal.part != THEORETICAL]
    references = [*found.get(Quantity.POSITION, []), *found.get(Quantity.TARGET, [])]
    if gyros:
        references += found.get(Quantity.TARGET_OFF_BOW, [])
        winds = winds or found.get(Quantity.TRUE_WIND, [])
    if not references:
        raise NoPositionError("There is no valid position.")
    for each in references:
        _refuse_a_mixture(each)
    quickest = min(each.interval for each in references)
    ship = Installation(vessel, references, gyros, relative or winds)
    if not gyros:
        ship.notes.append("There is no heading, so nothing that needs one is used.")
    for group, (most, word) in GROUPS.items():
        sensors = getattr(ship, group)
        slowest = np.inf if group == "anemometers" else BRIDGED[1]
        usable = [each for each in sensors if each.interval <= slowest][:most]
        for each in (each for each in sensors if each not in usable):
            slow = f"it reads only every {each.interval:g} s"
            why = slow if each.interval > slowest else f"the vote takes {most} {group} at most"
            ship.notes.append(f"Left out: {each.label or word}, as {why}.")
        setattr(ship, group, usable)
    if not ship.references:
        raise NoPositionError(
            f"The positions are {quickest:g} s apart. Drift can only be judged with one at least "
            f"every {BRIDGED[1]:g} s."
        )
    return ship


def _refuse_a_mixture(receiver: Sensor) -> None:
    """Refuse fixes that keep jumping to and fro between two antennas."""
    time, places = receiver.series[0].opening
    if receiver.is_receiver and len(places) > 20:
        steps = offset_of(places[1:], places[:-1])
        at_once = (abs(steps) > 1) & (abs(np.diff(time)) < 0.001)
        and_back = (abs(steps[1:]) > 3) & (abs(steps[1:] + steps[:-1]) < abs(steps[1:]) / 3)
        if max(at_once.mean(), and_back.mean()) > 0.3:
            raise InputError(
                f"{receiver.series[0].file} seems to mix two receivers that nothing tells apart. "
                "Give each a file of its own, or a name in its prefix or tag block."
            )


def _match(ship: Installation, group: str) -> list[Entry]:
    """Put the sensors in the order of the vessel file, and return what that says of each.

    A sensor is matched by its name, or else by its order if as many are left on both sides.
    """
    sensors: list[Sensor] = getattr(ship, group)
    listed = [] if ship.vessel.unknown else [e.model_dump() for e in getattr(ship.vessel, group)]
    matches: dict[int, int] = {}  # from a sensor's index to its entry's

    def pair(fits: Callable[[Sensor, str], bool]) -> None:
        for number, entry in enumerate(listed):
            free = (i for i in range(len(sensors)) if i not in matches)
            fitting = [i for i in free if fits(sensors[i], plain(entry["name"]))]
            if len(fitting) == 1 and number not in matches.values():
                matches[fitting[0]] = number

    pair(lambda sensor, name: name in (plain(sensor.signal.name), plain(sensor.label)))
    pair(lambda sensor, name: name in plain(Path(sensor.series[0].file).name))
    for is_receiver in (True, False) if group in ship.vessel.model_fields_set else ():
        free = [i for i, each in enumerate(sensors) if each.is_receiver == is_receiver]
        unused = [n for n, each in enumerate(listed) if (each.get("kind") == "gnss") == is_receiver]
        free = [i for i in free if i not in matches]
        unused = [n for n in unused if n not in matches.values()]
        for index, number in zip(free, unused, strict=True) if len(free) == len(unused) else ():
            matches[index] = number
            label = sensors[index].label or f"The sensor of the {sensors[index].signal.quantity}"
            ship.notes.append(f"{label} is taken as {listed[number]['name']}, by its order.")
    for number in sorted(set(range(len(listed))) - set(matches.values())):
        if group in ship.vessel.model_fields_set:
            ship.notes.append(f"No readings were matched with {listed[number]['name']}.")
    order = sorted(range(len(sensors)), key=lambda index: matches.get(index, len(listed)))
    setattr(ship, group, [sensors[index] for index in order])
    return [listed[matches[index]] if index in matches else {} for index in order]


def _give_names(ship: Installation, entries: dict[str, list[Entry]]) -> None:
    """Give each sensor a name of its own, from its label if it has one."""
    taken = {
        entry["name"].casefold() for own in entries.values() for entry in own if "name" in entry
    }
    for group, (_, word) in GROUPS.items():
        for sensor, entry in zip(getattr(ship, group), entries[group], strict=True):
            kind = "Acoustic" if entry.get("kind") == "acoustic" else word
            label = "" if _ADDRESS.fullmatch(sensor.label) else sensor.label
            stem = f"{kind} {label}" if label.isdigit() else label[-28:].strip() or kind
            spare = f"{stem} {sensor.signal.quantity}"[:40] if label else stem
            names = (stem, spare, *(f"{stem} {number}" for number in range(2, 20)))
            entry.setdefault("name", next(name for name in names if name.casefold() not in taken))
            taken.add(entry["name"].casefold())


def _choose_single(
    ship: Installation, found: dict[str, list[Sensor]], further: Mapping[str, Channel]
) -> None:
    """Choose the sensor of each other channel, and list the channels of the log."""
    depths = [each.largest for sensor in found.get("measured_depth", []) for each in sensor.series]
    known = glossary.channels(ship.vessel, max(depths, default=0), far=True) | dict(further)
    numbers = {number: n for n, number in enumerate(thruster_numbers(ship.vessel), start=1)}
    without_thruster = False
    for quantity, sensors in found.items():
        name, sensor = quantity, fullest(sensors)
        if name.startswith("thruster_") and name not in further:
            _, number, part = name.split("_", 2)
            own = numbers.get(int(number), 0) if sensor.signal.kind else int(number)
            name = f"thruster_{own}_{part}"
            if ship.vessel.unknown or f"thruster_{own}_order" not in known:
                without_thruster = True
                continue
        if name in known and not known[name]["truth"] and not isinstance(quantity, Quantity):
            ship.single[name] = sensor
    if without_thruster:
        ship.notes.append("Left out: the signals of thrusters that no vessel file describes.")
    currents = found.get(Quantity.CURRENT) or (ship.gyros and found.get(Quantity.CURRENT_OFF_BOW))
    if currents and not ship.single.keys() & _CURRENT:
        ship.single[Quantity.CURRENT] = fullest(currents)
    lacking = tuple(word for word in ("gyro", "anemometer") if not getattr(ship, f"{word}s"))
    names = {*glossary.IN_USE_CHANNELS, *glossary.sensor_channels(ship.vessel), *ship.single}
    names |= {"status", "setpoint_north", "setpoint_east", *(_CURRENT if currents else ())}
    ship.channels = {n: known[n] for n in known if n in names and not n.startswith(lacking)}
