"""Say in plain sentences what an import found, assumed and dropped."""

from pathlib import Path

import numpy as np

from weather_data.clock import to_text

from ..nmea.geodesy import offset_of, place_of
from ..nmea.sentences import Quantity
from ..vessel.sensors import PositionReference
from .installation import Installation
from .sensors import Sensor, find_sensors
from .store import Store


def notes(ship: Installation, store: Store, of_files: list[str], has_places: bool) -> list[str]:
    """Return a sentence on each sensor, and then all that was assumed and left out."""
    entries = {each.name: each for group in ship.vessel.sensor_groups.values() for each in group}
    said = []
    for name, sensor in ship.named().items():
        said.append(f"{name}: {_readings(sensor, has_places)}.")
        if isinstance(entry := entries[name], PositionReference) and (entry.x or entry.y):
            along = "forward" if entry.x >= 0 else "aft"
            across = "starboard" if entry.y >= 0 else "port"
            said[-1] += (
                f" It sits {abs(entry.x):.2f} m {along} and {abs(entry.y):.2f} m to {across}."
            )
        elif isinstance(offset := getattr(entry, "offset", 0), float) and offset:
            said[-1] += f" Its offset is {offset:+.2f} degrees."
    said += [f"{name}: {_readings(sensor)}." for name, sensor in ship.single.items()]
    source = "the files" if Quantity.SETPOINT in ship.orders else "where she lay at its start"
    said.append(f"The setpoint of each station is taken from {source}.")
    if ship.vessel.unknown:
        said.append("No vessel file was given, so her hull and thrusters are unknown.")
    if ship.anemometers and ship.vessel.unknown:
        said.append("The wind is taken as measured 10 m above the sea.")
    used = [*ship.named().values(), *ship.single.values(), *ship.orders.values()]
    files = {each.file for sensor in used for each in sensor.series}
    for file in dict.fromkeys(file for file, _ in store.series if file not in files):
        said.append(f"Left out: {Path(file).name}, as no reading in it is both valid and needed.")
    return [*said, *ship.notes, *of_files]


def without_position(files: list[Path], store: Store, of_files: list[str], error: Exception) -> str:
    """Return the message for `files` that give no position."""
    names = str(files[0]) if len(files) == 1 else f"{files[0]} and {len(files) - 1} more"
    found = [_readings(each) for sensors in find_sensors(store).values() for each in sensors]
    lost = sum(s.invalid for s in store.series.values() if s.signal.quantity == Quantity.POSITION)
    found += [f"{lost:,} fixes that are marked as invalid"] * bool(lost)
    lines = [f"{names}: {error}", *(f"Found: {each}." for each in found[:8]), *of_files[:8]]
    lines.append(
        "A log needs positions with their times: add the file with her GGA, GNS, RMC or GLL "
        "sentences, or name a table's columns with --column latitude=NAME --column longitude=NAME."
    )
    return "\n".join(lines)


def _readings(sensor: Sensor, has_places: bool = False) -> str:
    quantity, kind = sensor.signal.quantity, sensor.signal.kind
    valid = sum(each.valid for each in sensor.series)
    invalid = sum(each.invalid for each in sensor.series)
    what = f"readings of {quantity}" if isinstance(quantity, Quantity) else "readings"
    what = "fixes" if quantity == Quantity.POSITION else what
    what += f" ({kind})" if kind else ""
    first, last = to_text(sensor.covered[0][0]), to_text(sensor.covered[-1][1] - 1)
    last = last.removeprefix(first[:11])
    text = f"{valid:,} {what} from {first} to {last}"
    if quantity == Quantity.POSITION and has_places:
        mean = _mean_place(sensor)
        text += f", about {mean.real:.7f}, {mean.imag:.7f}"
    return f"{text}, and {invalid:,} that are invalid" if invalid else text


def _mean_place(receiver: Sensor) -> complex:
    """Return the mean of the fixes, which a plain mean is not if they lie across 180 degrees."""
    means = [place_of(each.total / each.valid, each.opening.value[0]) for each in receiver.series]
    counts = [each.valid for each in receiver.series]
    return complex(place_of(np.average(offset_of(means, means[0]), weights=counts), means[0]))
