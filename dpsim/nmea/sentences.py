"""What each kind of sentence says. docs/ships.md lists the kinds, with their signs and units.

Each reader takes sentences of one kind from one talker, and yields a quantity with its value in
each sentence. The value is NaN where the sender marks it invalid, or where it cannot be right.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from weather_data.spans import last_true
from weather_data.variables import KNOT, Floats, Mask

from ..log.channels import BRIDGE_CHANNELS
from .clock import midnight
from .geodesy import Points, facing
from .lines import Sentences

if TYPE_CHECKING:
    from ..vessel import Vessel

THEORETICAL = "theoretical"  # the `part` of a wind that has been corrected for her own speed
_SPEED_UNITS = {b"M": 1.0, b"N": KNOT, b"K": 1 / 3.6, b"S": 0.44704}  # m/s


class Quantity(StrEnum):
    """What a sensor measures. Any other quantity is named by its channel.

    Places and vectors are complex numbers, as in `geodesy`.
    """

    POSITION = "position"  # the place of an antenna
    ANTENNA = "antenna"  # m forward and to starboard of midships
    TRANSPONDER = "transponder"  # its surveyed place
    TARGET = "target"  # m north and east from the ship to a transponder
    TARGET_OFF_BOW = "target off the bow"  # m forward and to starboard
    HEADING = "heading"  # degrees
    WIND = "relative wind"  # m/s, from forward and from starboard
    TRUE_WIND = "true wind"  # m/s, from north and from east
    CURRENT = "current"  # m/s, towards north and east
    CURRENT_OFF_BOW = "current off the bow"  # m/s, towards forward and starboard
    SETPOINT = "setpoint"  # the place where midships is to be; NaN once there is none
    ON_STATION = "on_station"  # 0 while she is not meant to hold her position


class Decoded(NamedTuple):
    """The `values` of a `quantity`, which only the sentences in `rows` speak of."""

    quantity: str
    values: NDArray[Any]
    rows: Mask | slice = slice(None)
    part: str = ""  # tells apart several things that one talker measures, such as transponders


type Reader = Callable[[Sentences], Iterator[Decoded]]


def thruster_numbers(vessel: Vessel) -> list[int]:
    """Return each thruster's number in TRC and TRD: odd at the bow, and even at the stern."""
    counts: Counter[bool] = Counter()
    numbers = []
    for thruster in vessel.thrusters:
        counts[at_bow := thruster.x > 0] += 1
        numbers.append(2 * counts[at_bow] - at_bow)
    return numbers


def own_time(kind: str, sentences: Sentences) -> tuple[Floats | float, Floats | float]:
    """Return the seconds since midnight and the date that a receiver's `sentences` state."""
    if kind not in _TIME_FIELDS:
        return np.nan, np.nan
    hour, minute, second = _pairs_of_digits(sentences.number(_TIME_FIELDS[kind]))
    sound = (hour >= 0) & (hour < 24) & (minute < 60) & (second < 61)
    of_day = _valid(3600 * hour + 60 * minute + second, sound)
    if kind == "ZDA":
        return of_day, midnight(*map(sentences.number, (4, 3, 2)))
    if kind == "RMC":  # A receiver without a fix often gives the date on which it was made.
        date = midnight(*_pairs_of_digits(sentences.number(9))[::-1])
        return of_day, _valid(date, _is(sentences, 2, "A"))
    return of_day, np.nan


def _pairs_of_digits(number: Floats) -> tuple[Floats, Floats, Floats]:
    return number // 10_000, number // 100 % 100, number % 100


def _valid(values: NDArray[Any], sound: Mask) -> NDArray[Any]:
    return np.where(sound, values, np.nan)


def _is(sentences: Sentences, field: int, letters: str) -> Mask:
    return np.isin(sentences.text(field), [letter.encode() for letter in letters])


def _within(sentences: Sentences, field: int, lowest: float, highest: float) -> Floats:
    values = sentences.number(field)
    return _valid(values, (values >= lowest) & (values <= highest))


def _place(sentences: Sentences, field: int) -> Points:
    """Read the four fields of a latitude and a longitude."""

    def degrees(field: int, signs: str, most: int) -> Floats:
        whole, minutes = np.divmod(sentences.number(field), 100)
        angle = whole + minutes / 60
        sound = (whole >= 0) & (minutes < 60) & (angle <= most) & _is(sentences, field + 1, signs)
        return _valid(np.where(_is(sentences, field + 1, signs[1]), -angle, angle), sound)

    place = degrees(field, "NS", 90) + 1j * degrees(field + 2, "EW", 180)
    return _valid(place, place != 0)  # Some receivers write zeros when they have no fix.


def _gga(sentences: Sentences) -> Iterator[Decoded]:
    # Quality 0 is no fix, 6 dead reckoning and 7 a position that was typed in.
    yield Decoded(Quantity.POSITION, _valid(_place(sentences, 2), _is(sentences, 6, "1234589")))


def _gns(sentences: Sentences) -> Iterator[Decoded]:
    has_fix = np.strings.strip(sentences.text(6, 8), b"NEM") != b""  # a letter for each system
    yield Decoded(Quantity.POSITION, _valid(_place(sentences, 2), has_fix))


def _rmc(sentences: Sentences) -> Iterator[Decoded]:
    has_fix = _is(sentences, 2, "A") & ~_is(sentences, 12, "NEM")
    yield Decoded(Quantity.POSITION, _valid(_place(sentences, 3), has_fix))


def _gll(sentences: Sentences) -> Iterator[Decoded]:
    lost = _is(sentences, 6, "V") | _is(sentences, 7, "NEM")
    yield Decoded(Quantity.POSITION, _valid(_place(sentences, 1), ~lost))


def _transponder(sentences: Sentences) -> Iterator[Decoded]:
    sound = _is(sentences, 3, "A") & (sentences.text(4, 3) != b"NRy")  # NRy is no reply.
    x, y = (_valid(_within(sentences, field, -1e5, 1e5), sound) for field in (8, 9))
    codes, cartesian = sentences.text(2, 8), _is(sentences, 5, "C")
    for code in np.unique(codes[cartesian])[:16]:
        own, name = cartesian & (codes == code), code.decode()
        north_first = _is(sentences, 6, "N")
        offset = np.where(north_first, x + 1j * y, y + 1j * x)
        yield Decoded(Quantity.TARGET, offset, own & _is(sentences, 6, "NE"), name)
        yield Decoded(Quantity.TARGET_OFF_BOW, offset, own & _is(sentences, 6, "H"), name)


def _heading(modes: str, sentences: Sentences) -> Iterator[Decoded]:
    yield Decoded(Quantity.HEADING, _valid(_within(sentences, 1, 0, 360), _is(sentences, 2, modes)))


def _attitude(roll: int, pitch: int, heading: int, sentences: Sentences) -> Iterator[Decoded]:
    """Read the fields with these numbers."""
    yield Decoded("mru_roll", _within(sentences, roll, -90, 90))
    yield Decoded("mru_pitch", _within(sentences, pitch, -90, 90))
    yield Decoded(Quantity.HEADING, _within(sentences, heading, 0, 360))


def _pashr(sentences: Sentences) -> Iterator[Decoded]:
    attitude = _is(sentences, 3, "T")  # Other sentences share this address.
    return (decoded._replace(rows=attitude) for decoded in _attitude(4, 5, 2, sentences))


def _psxn(sentences: Sentences) -> Iterator[Decoded]:
    """Read message 23, unless the message 20 before it marks a value as invalid."""
    message = sentences.number(1)
    quality = sentences.take(last_true(message == 20))
    for decoded, field in zip(_attitude(2, 3, 4, sentences), (5, 5, 4), strict=True):
        invalid = (quality.number(1) == 20) & (quality.number(field) == 2)
        yield Decoded(decoded.quantity, _valid(decoded.values, ~invalid), message == 23)


def _mwv(sentences: Sentences) -> Iterator[Decoded]:
    unit = np.select([sentences.text(4) == key for key in _SPEED_UNITS], [*_SPEED_UNITS.values()])
    wind = unit * _within(sentences, 3, 0, 400) * facing(_within(sentences, 1, 0, 360))
    wind = _valid(wind, (unit > 0) & _is(sentences, 5, "A"))
    # On station the wind less her own speed (T) is the same as the relative one, so it is a spare.
    yield Decoded(Quantity.WIND, wind, _is(sentences, 2, "R"))
    yield Decoded(Quantity.WIND, wind, _is(sentences, 2, "T"), THEORETICAL)


def _mwd(sentences: Sentences) -> Iterator[Decoded]:
    speed = _within(sentences, 7, 0, 200)
    speed = np.where(np.isnan(speed), KNOT * _within(sentences, 5, 0, 400), speed)
    yield Decoded(Quantity.TRUE_WIND, speed * facing(_within(sentences, 1, 0, 360)))


def _dpt(sentences: Sentences) -> Iterator[Decoded]:
    to_waterline = np.nan_to_num(_within(sentences, 2, 0, 50))
    yield Decoded("measured_depth", _within(sentences, 1, 0.1, 11_000) + to_waterline)


def _dbt(sentences: Sentences) -> Iterator[Decoded]:
    yield Decoded("measured_depth", _within(sentences, 3, 0.1, 11_000))


def _vdr(sentences: Sentences) -> Iterator[Decoded]:
    speed = KNOT * _within(sentences, 5, 0, 20)
    yield Decoded(Quantity.CURRENT, speed * facing(_within(sentences, 1, 0, 360)))


def _vbw(sentences: Sentences) -> Iterator[Decoded]:
    def velocity(field: int) -> Points:
        along, across = (_within(sentences, each, -60, 60) for each in (field, field + 1))
        return _valid(KNOT * (along + 1j * across), _is(sentences, field + 2, "A"))

    over_ground, through_water = velocity(4), velocity(1)
    yield Decoded(Quantity.CURRENT_OFF_BOW, over_ground - through_water)


def _thruster(signal: str, sentences: Sentences) -> Iterator[Decoded]:
    """Read TRC or TRD. Thrust goes with the square of the revolutions, and with the pitch."""
    rpm, pitch = (_within(sentences, field, -150, 150) / 100 for field in (2, 4))
    by_rpm, by_pitch = _is(sentences, 3, "P"), _is(sentences, 5, "P")
    thrust = 100 * np.where(by_rpm, rpm * np.abs(rpm), 1) * np.where(by_pitch, pitch, 1)
    # Revolutions a minute and degrees of pitch say nothing without the thruster's own figures.
    scaled = (by_rpm | by_pitch) & ~_is(sentences, 3, "R") & ~_is(sentences, 5, "D")
    numbers, angle = _within(sentences, 1, 1, 24), _within(sentences, 6, 0, 360)
    for number in np.unique(numbers[numbers % 1 == 0]).astype(int):
        yield Decoded(f"thruster_{number}_{signal}", _valid(thrust, scaled), numbers == number)
        yield Decoded(f"thruster_{number}_angle_{signal}", angle, numbers == number)


def _setpoint(sentences: Sentences) -> Iterator[Decoded]:
    place = _place(sentences, 1)
    yield Decoded(Quantity.SETPOINT, place, np.isfinite(place) | (sentences.text(1) == b""))
    heading = _within(sentences, 5, 0, 360)
    yield Decoded("heading_setpoint", heading, np.isfinite(heading))


def _antenna(sentences: Sentences) -> Iterator[Decoded]:
    forward, starboard = _within(sentences, 1, -225, 225), _within(sentences, 2, -50, 50)
    yield Decoded(Quantity.ANTENNA, forward + 1j * starboard)


def _surveyed_transponder(sentences: Sentences) -> Iterator[Decoded]:
    yield Decoded(Quantity.TRANSPONDER, _place(sentences, 1))


def _channel(sentences: Sentences) -> Iterator[Decoded]:
    names, values = sentences.text(1, 32), sentences.number(2)
    for name in BRIDGE_CHANNELS:
        yield Decoded(name, values, names == name.encode())


_TIME_FIELDS = {"GGA": 1, "GNS": 1, "RMC": 1, "GLL": 5, "ZDA": 1}
# Where a sensor sends one quantity in several kinds of sentence, the first of these is used.
READERS: dict[str, Reader] = {
    "GGA": _gga,
    "GNS": _gns,
    "RMC": _rmc,
    "GLL": _gll,
    "ZDA": lambda _: iter(()),
    "PSIMSSB": _transponder,
    "HDT": partial(_heading, "T"),
    "THS": partial(_heading, "AS"),
    "PSXN": _psxn,
    "PASHR": _pashr,
    "PRDID": partial(_attitude, 2, 1, 3),
    "PSIMSNS": partial(_attitude, 5, 6, 8),
    "MWV": _mwv,
    "MWD": _mwd,
    "DPT": _dpt,
    "DBT": _dbt,
    "VDR": _vdr,
    "VBW": _vbw,
    "TRC": partial(_thruster, "order"),
    "TRD": partial(_thruster, "feedback"),
    "PDPWS": _setpoint,
    "PDPWA": _antenna,
    "PDPWT": _surveyed_transponder,
    "PDPWC": _channel,
}
