"""Estimates for what the records lack: the wave period, the wave direction and the tide."""

import numpy as np

from ..angles import bearing
from ..clock import DAY, HOUR
from ..variables import Floats, Ticks

DEPTH = 50.0  # m; a shelf sea, used when neither the file nor the user gives a depth

STREAM = 0.5  # m/s at springs
STREAM_AXIS = 145.0  # degrees, where the flood goes to
STREAM_WIDTH = 0.2  # the minor axis of the tidal ellipse divided by its major axis
TIDE_HEIGHT = 1.0  # m above the mean at springs, and at most a twentieth of the depth
_M2, _S2 = 12.4206012 * HOUR, 12.0 * HOUR  # periods of the lunar and the solar tide
_SOLAR_SHARE = 0.25  # the sun's share of the spring tide, which makes neaps half of springs
_SPRINGS = 10_964 * DAY + 12 * HOUR  # 2000-01-08 12:00, nearly two days after a new moon

PERIOD_FACTOR = 5.0  # Tp / sqrt(Hs) in s/sqrt(m): a fully developed sea (Pierson-Moskowitz)
SHORTEST_PERIOD = 5.0  # s; in the bundled years the median Tp levels off there in low seas
SEA_MEMORY = 6 * HOUR  # the wind of this long ago still sets the direction of the waves


def period_from_height(height: Floats) -> Floats:
    """The peak period (s) of a wind sea with the significant wave `height` (m)."""
    return np.maximum(PERIOD_FACTOR * np.sqrt(height), SHORTEST_PERIOD)


def waves_from_wind(ticks: Ticks, speed: Floats, direction: Floats) -> Floats:
    """The direction (degrees) that waves come from: that of the recent mean wind stress."""
    stress = (speed**2 + 0.01) * np.exp(1j * np.radians(direction))
    total = np.r_[0, np.cumsum(stress)]
    recent = total[1:] - total[np.searchsorted(ticks, ticks - SEA_MEMORY, side="right")]
    return bearing(np.angle(recent, deg=True))


def _tide(ticks: Ticks) -> np.ndarray:
    """The semi-diurnal tide as a complex number: of length 1 at springs, and real at high water."""
    turns = 2j * np.pi * (ticks - _SPRINGS)
    return (1 - _SOLAR_SHARE) * np.exp(turns / _M2) + _SOLAR_SHARE * np.exp(turns / _S2)


def tidal_stream(ticks: Ticks) -> tuple[Floats, Floats]:
    """The speed (m/s) and going-to direction (degrees) of a tidal stream that turns clockwise."""
    tide = _tide(ticks)
    stream = STREAM * (tide.real + 1j * STREAM_WIDTH * tide.imag)
    return np.abs(stream), bearing(STREAM_AXIS + np.angle(stream, deg=True))


def tidal_depth(ticks: Ticks, mean: float) -> Floats:
    """The water depth (m) at `ticks`, at a site that is `mean` metres deep at half tide."""
    return mean + min(TIDE_HEIGHT, mean / 20) * _tide(ticks).real
