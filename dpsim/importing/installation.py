"""Match the sensors that were found with a vessel's, and estimate what her file does not say."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from weather_data import InputError, spans
from weather_data.clock import SECOND
from weather_data.spans import Span
from weather_data.table.columns import plain
from weather_data.variables import Ticks

from ..log import channels as glossary
from ..log.channels import Channel
from ..nmea.geodesy import Points, facing, offset_of, place_of
from ..nmea.sentences import THEORETICAL, Quantity, thruster_numbers
from ..settings import validate
from ..vessel import Vessel, load_vessel
from . import antennas
from .sensors import BRIDGED, Sensor, find_sensors
from .store import Store, covering

# For each group: the most sensors that the vote takes, and the word for one that has no name.
_GROUPS = {"references": (8, "GNSS"), "gyros": (4, "Gyro"), "anemometers": (4, "Wind")}
# A larger steady difference from the first sensor is a fault, which is left to the vote.
_LARGEST_OFFSET = {"gyros": 2.5, "anemometers": 15.0}  # degrees
_COARSE_POSITION, _COARSE_HEADING = 0.1, 0.09  # m and degrees; rounding this coarse hides motion
_CURRENT = "measured_current_speed", "measured_current_direction"

type Entry = dict[str, Any]  # a sensor's table in a vessel file


class NoPositionError(InputError):
    """No sensor has given a position that can be used."""


@dataclass
class Installation:
    """A ship's sensors. Each list of redundant ones is in the order of `vessel`.

    Attributes:
        vessel: The vessel, with the sensors that were found in place of those in her file.
        channels: The channels that her log has.
        single: The sensor of each other channel, and of the current.
        targets: For each reference that sees a transponder, by its index, where that lies from
            each tick on.
        coarse: For each redundant sensor of `vessel`, whether it rounds its readings coarsely.
        orders: The sensors of the setpoint and of `on_station`, if the files have any.
        notes: What was assumed and left out, in sentences.
    """

    vessel: Vessel
    references: list[Sensor]
    gyros: list[Sensor]
    anemometers: list[Sensor]
    channels: dict[str, Channel] = field(default_factory=dict)
    single: dict[str, Sensor] = field(default_factory=dict)
    targets: dict[int, list[tuple[int, complex]]] = field(default_factory=dict)
    coarse: list[bool] = field(default_factory=list)
    orders: dict[str, Sensor] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def covered(self) -> list[Span]:
        """The ticks in which some reference gives fixes, with short gaps closed."""
        return covering(*(each.covered for each in self.references))

    @property
    def receivers(self) -> list[Sensor]:
        """The references that give a place of their own, and not a transponder's."""
        return [each for each in self.references if each.origin.quantity == Quantity.POSITION]

    def named(self) -> dict[str, Sensor]:
        """Return the redundant sensors by the names that they have in `vessel`."""
        return {
            entry.name: sensor
            for group in _GROUPS
            for entry, sensor in zip(
                getattr(self.vessel, group), getattr(self, group), strict=False
            )
        }


def survey(
    store: Store, vessel: Vessel | None = None, further: Mapping[str, Channel] = {}
) -> Installation:
    """Work out the installation from the readings so far.

    Args:
        vessel: The ship's description, if there is one.
        further: Channels that the simulator does not have.

    Raises:
        NoPositionError: There is no position reference.
    """
    found = find_sensors(store)
    ship = _choose_redundant(found, vessel or _unknown_vessel())
    ship.orders = {
        name: _fullest(found[name])
        for name in (Quantity.SETPOINT, Quantity.ON_STATION)
        if name in found
    }
    entries = {group: _match(ship, group) for group in _GROUPS}
    _estimate_offsets(ship, "gyros", entries["gyros"], antennas.bow)
    _estimate_offsets(ship, "anemometers", entries["anemometers"], Sensor.held)
    _place_antennas(ship, entries["references"], found.get(Quantity.ANTENNA, []))
    _note_rounding(ship, entries)
    _name(ship, entries)
    fitted = {group: own or [{"name": f"No {group}"}] for group, own in entries.items()}
    ship.vessel = validate(ship.vessel.model_dump() | fitted, Vessel, "The ship's sensors")
    _find_targets(ship)
    _choose_single(ship, found, further)
    return ship


def _unknown_vessel() -> Vessel:
    return load_vessel().model_copy(update={"name": "Unknown vessel", "estimated": ("all",)})


def _fullest(sensors: list[Sensor]) -> Sensor:
    return max(sensors, key=lambda sensor: spans.length(sensor.covered))


def _choose_redundant(found: dict[str, list[Sensor]], vessel: Vessel) -> Installation:
    gyros, winds = found.get(Quantity.HEADING, []), found.get(Quantity.WIND, [])
    relative = [each for each in winds if each.origin.part != THEORETICAL]
    references = [*found.get(Quantity.POSITION, []), *found.get(Quantity.TARGET, [])]
    if gyros:
        references += found.get(Quantity.TARGET_OFF_BOW, [])
        winds = winds or found.get(Quantity.TRUE_WIND, [])
    if not references:
        raise NoPositionError("There is no valid position.")
    quickest = min(each.interval for each in references)
    ship = Installation(vessel, references, gyros, relative or winds)
    if not gyros:
        ship.notes.append("There is no heading, so nothing that needs one is used.")
    for group, (most, word) in _GROUPS.items():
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

    pair(lambda sensor, name: name in (plain(sensor.origin.name), plain(sensor.label)))
    pair(lambda sensor, name: name in plain(Path(sensor.series[0].file).name))
    for is_receiver in (True, False) if group in ship.vessel.model_fields_set else ():
        free = [i for i, each in enumerate(sensors) if _is_receiver(each) == is_receiver]
        unused = [n for n, each in enumerate(listed) if (each.get("kind") == "gnss") == is_receiver]
        free = [i for i in free if i not in matches]
        unused = [n for n in unused if n not in matches.values()]
        for index, number in zip(free, unused, strict=True) if len(free) == len(unused) else ():
            matches[index] = number
            label = sensors[index].label or f"The sensor of the {sensors[index].origin.quantity}"
            ship.notes.append(f"{label} is taken as {listed[number]['name']}, by its order.")
    for number in sorted(set(range(len(listed))) - set(matches.values())):
        if group in ship.vessel.model_fields_set:
            ship.notes.append(f"No readings were matched with {listed[number]['name']}.")
    order = sorted(range(len(sensors)), key=lambda index: matches.get(index, len(listed)))
    setattr(ship, group, [sensors[index] for index in order])
    return [listed[matches[index]] if index in matches else {} for index in order]


def _is_receiver(sensor: Sensor) -> bool:
    return sensor.origin.quantity == Quantity.POSITION


def _estimate_offsets(
    ship: Installation, group: str, entries: list[Entry], read: Callable[[Sensor, Ticks], Points]
) -> None:
    """Give each gyro or anemometer that her file lacks its steady angle from the first."""
    first, *others = getattr(ship, group) or [None]
    for sensor, entry in zip(others, entries[1:], strict=True):

        def turn(ticks: Ticks, sensor: Sensor = sensor) -> Points:
            return facing(np.angle(read(sensor, ticks) * read(first, ticks).conj(), deg=True))

        if not entry and (found := antennas.steady(turn, sensor.covered, first.covered)):
            degrees = round(float(np.angle(found, deg=True)) + entries[0].get("offset", 0), 2)
            entry |= {"offset": degrees} if abs(degrees) <= _LARGEST_OFFSET[group] else {}


def _place_antennas(ship: Installation, entries: list[Entry], stated: list[Sensor]) -> None:
    """Say where each reference sits: by the vessel file, by the recording, or by estimate."""
    gyro = _fullest(ship.gyros) if ship.gyros else None
    places = {(each.series[0].file, each.origin.name): each.series[0] for each in stated}
    for sensor, entry in zip(ship.references, entries, strict=True):
        if not entry and (said := places.get((sensor.series[0].file, sensor.origin.name))):
            entry |= _on_board(said.opening.value[0])
        entry.setdefault("kind", "gnss" if _is_receiver(sensor) else "acoustic")
        # A receiver's fixes are interpolated to every tick.
        entry["rate"] = None if _is_receiver(sensor) else max(1 / max(sensor.interval, 0.5), 0.5)
        if not gyro:
            entry.pop("x", None), entry.pop("y", None)
    receivers = [
        pair for pair in zip(ship.references, entries, strict=True) if _is_receiver(pair[0])
    ]
    if not receivers:
        return
    placed = [pair for pair in receivers if "x" in pair[1]]
    main, its = max(placed or receivers, key=lambda pair: _merit(pair[0]))
    if not placed:
        # A setpoint in the files is for a point on board that need not be the pivot.
        arm = antennas.from_the_pivot(main, gyro) if gyro and not ship.orders else None
        its |= _on_board(arm or 0)
        name = main.label or "the GNSS"
        ship.notes.append(
            "Midships is taken as the point about which she turns on the spot."
            if arm
            else f"Midships is taken to be at the antenna of {name}, so a turn may show as drift."
        )
    for sensor, entry in receivers:
        if "x" not in entry:
            offset = antennas.apart(sensor, main, gyro) or 0
            if max(abs(offset.real), abs(offset.imag)) > 2 * ship.vessel.hull.length + 150:
                raise InputError(
                    f"{sensor.label} and {main.label} are {abs(offset):,.0f} m apart, so they are "
                    "not on one ship. Leave out the file of one."
                )
            if gyro:
                entry |= _on_board(offset + complex(its["x"], its["y"]))
            else:
                entry["offset"] = round(offset.real, 2), round(offset.imag, 2)


def _merit(receiver: Sensor) -> tuple[int, bool]:
    """Rank a receiver by the quarters of an hour that it covers, and then by its resolution."""
    return spans.length(receiver.covered) // (900 * SECOND), _rounding(receiver) < _COARSE_POSITION


def _on_board(arm: complex) -> Entry:
    return {"x": round(float(arm.real), 2), "y": round(float(arm.imag), 2)}


def _rounding(sensor: Sensor) -> float:
    values = sensor.series[0].opening.value
    return antennas.rounding(
        (offset_of(values, values[0]) if _is_receiver(sensor) else values).real
    )


def _note_rounding(ship: Installation, entries: dict[str, list[Entry]]) -> None:
    """Allow for the error of sensors that round their readings coarsely."""
    for group, coarsest in ("references", _COARSE_POSITION), ("gyros", _COARSE_HEADING):
        for sensor, entry in zip(getattr(ship, group), entries[group], strict=True):
            step = _rounding(sensor)
            ship.coarse.append(not 0 < step < coarsest)
            if step >= coarsest and "name" not in entry:
                error = round(min(step / 12**0.5, 2), 2)
                entry["noise"] = max(error, 0.03)
                if group == "references":
                    entry["wander"] = max(error, ship.vessel.sensors.gps)


def _name(ship: Installation, entries: dict[str, list[Entry]]) -> None:
    """Give each sensor a name of its own, from its label if it has one."""
    taken = {
        entry["name"].casefold() for own in entries.values() for entry in own if "name" in entry
    }
    for group, (_, word) in _GROUPS.items():
        for sensor, entry in zip(getattr(ship, group), entries[group], strict=True):
            kind = "Acoustic" if entry.get("kind") == "acoustic" else word
            stem = sensor.label[-28:].strip() or kind
            spare = f"{stem} {sensor.origin.quantity}"[:40] if sensor.label else stem
            names = (stem, spare, *(f"{stem} {number}" for number in range(2, 20)))
            entry.setdefault("name", next(name for name in names if name.casefold() not in taken))
            taken.add(entry["name"].casefold())


def to_target(ship: Installation, sensor: Sensor, ticks: Ticks) -> Points:
    """Return the metres north and east from a reference on board to its transponder."""
    offset = sensor.between(ticks)
    off_bow = sensor.origin.quantity == Quantity.TARGET_OFF_BOW
    return offset * antennas.bow(ship.gyros[0], ticks) if off_bow else offset


def _find_targets(ship: Installation) -> None:
    """Place each transponder by GNSS, as a DP system does: anew after each long silence."""
    for index, sensor in enumerate(ship.references):
        if not _is_receiver(sensor) and ship.receivers:
            places = ((span[0], _target_during(ship, index, span)) for span in sensor.covered)
            ship.targets[index] = [(tick, place) for tick, place in places if place is not None]
        elif not _is_receiver(sensor):
            ship.targets[index] = [(0, 0j)]


def _target_during(ship: Installation, index: int, span: Span) -> complex | None:
    sensor, main = ship.references[index], _fullest(ship.receivers)
    origin = antennas.place_at(main, span[0]) or 0
    own, antenna = (ship.vessel.references[i] for i in (index, ship.references.index(main)))
    arm = complex(own.x - antenna.x, own.y - antenna.y)

    def target(ticks: Ticks) -> Points:
        turned = arm * antennas.bow(ship.gyros[0], ticks) if arm else 0
        return antennas.metres(main, origin, ticks) + turned + to_target(ship, sensor, ticks)

    if (found := antennas.steady(target, [span], main.covered)) is None:
        return None
    return complex(place_of(found + complex(*own.offset) - complex(*antenna.offset), origin))


def _choose_single(
    ship: Installation, found: dict[str, list[Sensor]], further: Mapping[str, Channel]
) -> None:
    """Choose the sensor of each other channel, and list the channels of the log."""
    depths = [each.largest for sensor in found.get("measured_depth", []) for each in sensor.series]
    known = glossary.channels(ship.vessel, max(depths, default=0), far=True) | dict(further)
    numbers = {number: n for n, number in enumerate(thruster_numbers(ship.vessel), start=1)}
    without_thruster = False
    for quantity, sensors in found.items():
        name, sensor = quantity, _fullest(sensors)
        if name.startswith("thruster_") and name not in further:
            _, number, signal = name.split("_", 2)
            own = numbers.get(int(number), 0) if sensor.origin.kind else int(number)
            name = f"thruster_{own}_{signal}"
            if ship.vessel.unknown or f"thruster_{own}_order" not in known:
                without_thruster = True
                continue
        if name in known and not known[name]["truth"] and not isinstance(quantity, Quantity):
            ship.single[name] = sensor
    if without_thruster:
        ship.notes.append("Left out: the signals of thrusters that no vessel file describes.")
    currents = found.get(Quantity.CURRENT) or (ship.gyros and found.get(Quantity.CURRENT_OFF_BOW))
    if currents and not ship.single.keys() & _CURRENT:
        ship.single[Quantity.CURRENT] = _fullest(currents)
    lacking = ("gyro",) * (not ship.gyros) + ("anemometer",) * (not ship.anemometers)
    voted = ["gps_north", "gps_east", "gyro_heading", "anemometer_speed", "anemometer_angle"]
    names = {*voted, *glossary.sensor_channels(ship.vessel), *ship.single}
    names |= {"status", "setpoint_north", "setpoint_east", *_CURRENT * bool(currents)}
    ship.channels = {n: known[n] for n in known if n in names and not n.startswith(lacking)}
