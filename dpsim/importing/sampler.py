"""Put a ship's readings on the 2 Hz clock, and through the DP system's tests and vote."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from weather_data.angles import bearing
from weather_data.variables import Ticks

from ..engine.sensor_judge import SensorJudge
from ..log.channels import FAR_RANGE, LARGEST_CODE, Status, is_position
from ..log.source import Samples
from ..nmea.geodesy import Points, offset_of, place_of
from ..nmea.sentences import Quantity
from ..sensors.monitor import interval_of
from . import antennas
from .installation import Installation

_ANCHOR_RANGE = 1000.0  # m; the origin of the vote's metres follows her when she is further off
_STRONGEST_WIND = 150.0  # m/s; no anemometer reads more
_OWN_STATUS = Status.SATURATED | Status.WEATHERVANING  # Only the ship's DP system knows these.


class Judged(NamedTuple):
    """Samples after the vote. Positions are latitude and longitude, not yet metres."""

    samples: Samples
    places: dict[str, Points]  # of midships: "gps" in use, and "reference_1" and so on

    def measured_from(
        self, setpoint: ArrayLike, origin: complex, off_station: ArrayLike
    ) -> Samples:
        """Return the samples of a log.

        Args:
            setpoint: The place to hold, for all ticks or for each.
            origin: The place from which the setpoint is measured.
            off_station: Whether she is not holding it, for all ticks or for each.
        """
        position = self.places["gps"]
        offsets = {name: offset_of(place, setpoint) for name, place in self.places.items()}
        offsets["setpoint"] = offset_of(np.broadcast_to(setpoint, position.shape), origin)
        samples = dict(self.samples)
        for name, offset in offsets.items():
            for axis, metres in ("north", offset.real), ("east", offset.imag):
                metres = np.where(np.isfinite(offset), metres, np.nan)
                reach = np.inf if name == "setpoint" else FAR_RANGE
                samples[f"{name}_{axis}"] = metres.clip(-reach, reach).astype(np.float32)
        status = np.nan_to_num(samples.get("status", 0)).astype(int) & _OWN_STATUS
        status = status | np.where(off_station, Status.OFF_STATION | Status.EXCURSION, 0)
        status = status | np.where(np.isfinite(position), 0, Status.GPS_DROPOUT)
        return samples | {"status": status.astype(np.float32)}


class Sampler:
    """Samples the sensors of `ship` for one stretch of time after another, without gaps."""

    def __init__(self, ship: Installation) -> None:
        self.ship = ship
        self._judge = SensorJudge(ship.vessel, ship.repeats)
        self._anchor = 0j

    def take(self, start: int, stop: int) -> Judged:
        """Return the ticks [start, stop). The readings should reach a few seconds beyond them."""
        ship, ticks = self.ship, np.arange(start, stop)
        self._move_anchor(start)
        readings, has_fix = self._single(ticks), {}
        for index, entry in enumerate(ship.vessel.references):
            fix = self._fix(index, ticks)
            has_fix[f"reference_{index + 1}_north"] = np.isfinite(fix)
            fix[ticks % interval_of(entry.rate) != 0] = np.nan
            readings |= _pair(f"reference_{index + 1}", ("north", "east"), fix.real, fix.imag)
        # The vote needs a heading. Without a gyro no antenna is moved by it, so north will do.
        bows = [antennas.bow_direction(gyro, ticks) for gyro in ship.gyros] or [
            np.ones(len(ticks), complex)
        ]
        for number, bow in enumerate(bows, start=1):
            readings[f"gyro_{number}_heading"] = _direction(bow)
        for number, sensor in enumerate(ship.anemometers, start=1):
            wind = sensor.held(ticks)
            wind = wind * bows[0].conj() if sensor.signal.quantity == Quantity.TRUE_WIND else wind
            wind[abs(wind) > _STRONGEST_WIND] = np.nan
            readings |= _pair(
                f"anemometer_{number}", ("speed", "angle"), abs(wind), _direction(wind)
            )

        judged = self._judge.judge(readings)
        # The vote holds each last reading, which a log must not show once it is missing.
        for name in readings:
            if name.startswith(("gyro", "anemometer")):
                judged[name][np.isnan(readings[name])] = np.nan
        judged["gyro_heading"][~np.isfinite(bows).any(axis=0)] = np.nan
        turned = any(entry.x or entry.y for entry in ship.vessel.references)
        has_fix["gps_north"] = np.any([*has_fix.values()], axis=0)
        for name, known in has_fix.items():
            judged[name][~known | turned & np.isnan(judged["gyro_heading"])] = np.nan
        places = {
            name.removesuffix("_north"): self._place(judged, name)
            for name in ship.channels
            if name.endswith("_north") and is_position(name) and name not in ship.single
        }
        kept = (name for name in ship.channels if name in judged)
        return Judged({name: judged[name] for name in kept}, places)

    def _move_anchor(self, tick: int) -> None:
        """Move the point that the vote measures from to her, once she is far from it.

        Far from that point, metres are distorted and a float32 loses its centimetres.
        """
        found = (antennas.place_at(each, tick) for each in self.ship.receivers)
        place = next(filter(None, found), self._anchor)
        if abs(step := complex(offset_of(place, self._anchor))) > _ANCHOR_RANGE:
            self._judge.move_origin(step if self._anchor else 0j)
            self._anchor = place

    def _place(self, judged: Samples, north: str) -> Points:
        east = judged[north.replace("_north", "_east")]
        return place_of(judged[north].astype(float) + 1j * east.astype(float), self._anchor)

    def _fix(self, index: int, ticks: Ticks) -> Points:
        """Return the metres from the anchor to the reference with this index."""
        sensor = self.ship.references[index]
        if index not in self.ship.targets:
            return antennas.antenna_offset(sensor, self._anchor, ticks)
        since = [tick for tick, _ in self.ship.targets[index]]
        places = np.array([np.nan, *(place for _, place in self.ship.targets[index])], complex)
        target = offset_of(places[np.searchsorted(since, ticks, "right")], self._anchor)
        return target - self.ship.to_target(sensor, ticks)

    def _single(self, ticks: Ticks) -> dict[str, np.ndarray]:
        """Return the channels that have only one sensor. A value too large to store is missing."""
        ship = self.ship
        values = {name: sensor.held(ticks) for name, sensor in ship.single.items()}
        readings = {name: np.where(np.isfinite(v), v.real, np.nan) for name, v in values.items()}
        if Quantity.CURRENT in readings:
            current = values[Quantity.CURRENT]
            if ship.single[Quantity.CURRENT].signal.quantity == Quantity.CURRENT_OFF_BOW:
                current = current * antennas.bow_direction(ship.gyros[0], ticks)
            parts = "speed", "direction"
            readings |= _pair("measured_current", parts, abs(current), _direction(current))
            del readings[Quantity.CURRENT]
        for name, reading in readings.items():
            channel = ship.channels[name]
            largest = LARGEST_CODE[channel.get("bits", 16)] * channel["resolution"]
            reading[abs(reading) > largest] = np.nan
        return readings


def _direction(vectors: Points) -> np.ndarray:
    return bearing(np.angle(vectors, deg=True))


def _pair(stem: str, names: tuple[str, str], *values: np.ndarray) -> dict[str, np.ndarray]:
    return {f"{stem}_{name}": each for name, each in zip(names, values, strict=True)}
