"""The guards by name. This module loads no compiler, so the console can start quickly."""

from enum import IntFlag


class Guard(IntFlag):
    """What withdraws "may leave" at once, without asking the network."""

    OFF_STATION = 1
    GPS = 2
    GYRO = 4
    WIND_SENSOR = 8
    OTHER_SENSOR = 16
    THRUSTER = 32
    DRIFT = 64
    SUDDEN_WIND = 128
    SETTINGS = 256
    SUDDEN_SEA = 512
    GPS_ASIDE = 1024

    @property
    def text(self) -> str:
        return " ".join(_GUARD_TEXT[guard] for guard in self)


_GUARD_TEXT = {
    Guard.OFF_STATION: "The vessel is off station.",
    Guard.GPS: "The GPS position is stale, frozen or implausible.",
    Guard.GPS_ASIDE: "The GPS position jumped and has not jumped back, so it may be false.",
    Guard.GYRO: "The gyro heading is frozen or implausible.",
    Guard.WIND_SENSOR: "The wind sensor is frozen or implausible.",
    Guard.OTHER_SENSOR: "A motion, wave or current sensor is frozen or implausible.",
    Guard.THRUSTER: "A thruster is not following its order.",
    Guard.DRIFT: "The vessel is drifting from its position or heading.",
    Guard.SUDDEN_WIND: "The wind has changed suddenly in speed or direction.",
    Guard.SUDDEN_SEA: "The waves or the current have risen suddenly.",
    Guard.SETTINGS: "The gain, the power limit or the heading has changed unplanned.",
}

# With one of these tripped, the network's inputs cannot be believed.
BLINDING = Guard.OFF_STATION | Guard.GPS | Guard.GPS_ASIDE | Guard.GYRO
BLINDING |= Guard.WIND_SENSOR | Guard.OTHER_SENSOR
