"""Estimate what a vessel file does not say of her sensors: places, offsets and errors."""

import numpy as np

from weather_data import InputError, spans
from weather_data.clock import SECOND
from weather_data.spans import Span
from weather_data.variables import Ticks

from ..nmea.geodesy import Points, facing, offset_of, place_of
from . import antennas
from .installation import Entry, Installation
from .sensors import Sensor, fullest

# A larger steady difference from the first sensor is a fault, which is left to the vote.
_LARGEST_OFFSET = {"gyros": 2.5, "anemometers": 15.0}  # degrees
_COARSE_POSITION, _COARSE_HEADING = 0.1, 0.09  # m and degrees; rounding this coarse hides motion
# A healthy sensor on a ship at rest repeats a reading for up to this many seconds.
_REPEATS, _COARSE_REPEATS = {"references": 0.0, "gyros": 3.0, "anemometers": 6.0}, 180.0


def add_offsets(ship: Installation, group: str, entries: list[Entry]) -> None:
    """Give each gyro or anemometer that no vessel file describes its angle from the first one."""
    read = antennas.bow_direction if group == "gyros" else Sensor.held
    first, *others = getattr(ship, group) or [None]
    for sensor, entry in zip(others, entries[1:], strict=True):

        def turn(ticks: Ticks, sensor: Sensor = sensor) -> Points:
            return facing(np.angle(read(sensor, ticks) * read(first, ticks).conj(), deg=True))

        if not entry and (found := antennas.steady_difference(turn, sensor.covered, first.covered)):
            degrees = round(float(np.angle(found, deg=True)) + entries[0].get("offset", 0), 2)
            entry |= {"offset": degrees} if abs(degrees) <= _LARGEST_OFFSET[group] else {}


def place_antennas(
    ship: Installation, entries: list[Entry], stated: list[Sensor], keep_midships: bool
) -> None:
    """Say where each reference sits: by the vessel file, by the recording, or by estimate.

    With `keep_midships`, midships is found from the receiver that was heard first, not the best.
    """
    gyro = fullest(ship.gyros) if ship.gyros else None
    for sensor, entry in zip(ship.references, entries, strict=True):
        if not entry and (arm := _stated_for(sensor, stated)) is not None:
            entry |= _on_board(arm)
        entry.setdefault("kind", "gnss" if sensor.is_receiver else "acoustic")
        # A receiver's fixes are interpolated to every tick.
        entry["rate"] = None if sensor.is_receiver else max(1 / max(sensor.interval, 0.5), 0.5)
        if not gyro:  # Without a heading, no fix can be moved to midships.
            entry.pop("x", None)
            entry.pop("y", None)
    receivers = [pair for pair in zip(ship.references, entries, strict=True) if pair[0].is_receiver]
    if receivers:
        _place_receivers(ship, receivers, gyro, keep_midships)


def _place_receivers(
    ship: Installation,
    receivers: list[tuple[Sensor, Entry]],
    gyro: Sensor | None,
    keep_midships: bool,
) -> None:
    """Choose a main receiver, and measure from it to each one whose place is not known."""
    placed = [pair for pair in receivers if "x" in pair[1]]
    main, main_entry = max(
        placed or receivers,
        key=lambda pair: (-pair[0].covered[0][0],) if keep_midships else _merit(pair[0]),
    )
    if not placed:
        # A setpoint in the files is for a point on board that need not be the pivot.
        arm = antennas.arm_from_pivot(main, gyro) if gyro and not keep_midships else None
        main_entry |= _on_board(arm or 0)
        name = main.label or "the GNSS"
        ship.notes.append(
            "Midships is taken as the point about which she turns on the spot."
            if arm
            else f"Midships is taken to be at the antenna of {name}, so a turn may show as drift."
        )
    for sensor, entry in receivers:
        if "x" not in entry:
            offset = antennas.baseline(sensor, main, gyro) or 0
            if max(abs(offset.real), abs(offset.imag)) > 2 * ship.vessel.hull.length + 150:
                raise InputError(
                    f"{sensor.label} and {main.label} are {abs(offset):,.0f} m apart, so they are "
                    "not on one ship. Leave out the file of one."
                )
            if gyro:
                entry |= _on_board(offset + complex(main_entry["x"], main_entry["y"]))
            else:
                entry["offset"] = round(offset.real, 2), round(offset.imag, 2)


def _stated_for(sensor: Sensor, stated: list[Sensor]) -> complex | None:
    """Return the first value among `stated` that comes under the name of `sensor`, in its file."""
    name = sensor.series[0].file, sensor.signal.name
    own = (each.series[0] for each in stated if (each.series[0].file, each.signal.name) == name)
    return next((complex(each.opening.value[0]) for each in own), None)


def _merit(receiver: Sensor) -> tuple[int, bool]:
    """Rank a receiver by the quarters of an hour that it covers, and then by its resolution."""
    return spans.length(receiver.covered) // (900 * SECOND), _rounding(receiver) < _COARSE_POSITION


def _on_board(arm: complex) -> Entry:
    return {"x": round(float(arm.real), 2), "y": round(float(arm.imag), 2)}


def _rounding(sensor: Sensor) -> float:
    """Return the step to which its first readings seem to be rounded, or 0 if they never change."""
    values = sensor.series[0].opening.value
    values = offset_of(values, values[0]) if sensor.is_receiver else values
    changes = np.abs(np.diff(values.real, 2))  # A steady speed hides it in the first differences.
    changes = changes[changes > 1e-5]
    return float(changes.min()) if len(changes) else 0.0


def allow_for_rounding(ship: Installation, entries: dict[str, list[Entry]]) -> None:
    """Allow for the error of sensors that round their readings coarsely."""
    for group, coarsest in ("references", _COARSE_POSITION), ("gyros", _COARSE_HEADING):
        for sensor, entry in zip(getattr(ship, group), entries[group], strict=True):
            step = _rounding(sensor)
            ship.repeats.append(_REPEATS[group] if 0 < step < coarsest else _COARSE_REPEATS)
            if step >= coarsest and "name" not in entry:
                error = round(min(step / 12**0.5, 2), 2)
                entry["noise"] = max(error, 0.03)
                if group == "references":
                    entry["wander"] = max(error, ship.vessel.sensors.gps)
    ship.repeats += [np.inf] * (not ship.gyros)
    ship.repeats += [max(each.interval, _REPEATS["anemometers"]) for each in ship.anemometers]


def find_targets(ship: Installation, stated: list[Sensor]) -> None:
    """Place each transponder where it is `stated` to be, or else by GNSS, as a DP system does.

    That is done anew after each long silence.
    """
    for index, sensor in enumerate(ship.references):
        if sensor.is_receiver:
            continue
        if (place := _stated_for(sensor, stated)) is not None:
            ship.targets[index] = [(0, place)]
        elif ship.receivers:
            places = ((span[0], _target_during(ship, index, span)) for span in sensor.covered)
            ship.targets[index] = [(tick, place) for tick, place in places if place is not None]
        else:
            ship.targets[index] = [(0, 0j)]


def _target_during(ship: Installation, index: int, span: Span) -> complex | None:
    sensor, main = ship.references[index], fullest(ship.receivers)
    origin = antennas.place_at(main, span[0]) or 0
    own, antenna = (ship.vessel.references[i] for i in (index, ship.references.index(main)))
    arm = complex(own.x - antenna.x, own.y - antenna.y)

    def target(ticks: Ticks) -> Points:
        turned = arm * antennas.bow_direction(ship.gyros[0], ticks) if arm else 0
        return antennas.antenna_offset(main, origin, ticks) + turned + ship.to_target(sensor, ticks)

    if (found := antennas.steady_difference(target, [span], main.covered)) is None:
        return None
    return complex(place_of(found + complex(*own.offset) - complex(*antenna.offset), origin))
