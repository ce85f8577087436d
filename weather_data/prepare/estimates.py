"""What stands in for values that records lack: wind at 10 m, period, wave direction, tide."""

import numpy as np

from ..angles import bearing
from ..clock import DAY, HOUR
from ..variables import Floats, Ticks

DEPTH = 50.0  # m, a shelf sea, where neither the file nor the user gives one

STREAM = 0.5  # m/s at springs
STREAM_AXIS = 145.0  # degrees, where the flood goes to
STREAM_WIDTH = 0.2  # minor over major axis of the tidal ellipse
TIDE_HEIGHT = 1.0  # m above the mean at springs, and at most a twentieth of the depth
_M2, _S2 = 12.4206012 * HOUR, 12.0 * HOUR  # periods of the lunar and the solar tide
_SOLAR_SHARE = 0.25  # so that neaps are half of springs
_SPRINGS = 10_964 * DAY + 12 * HOUR  # 2000-01-08 12:00, nearly two days after a new moon

PERIOD_FACTOR = 5.0  # Tp / sqrt(Hs) in s/sqrt(m): a fully developed sea (Pierson-Moskowitz)
SHORTEST_PERIOD = 5.0  # s; in the bundled years the median Tp levels off there in low seas
SEA_MEMORY = 6 * HOUR  # of past wind that sets the direction of the waves


def period_from_height(height: Floats) -> Floats:
    """Tp (s) of a wind sea of significant `height` (m)."""
    return np.maximum(PERIOD_FACTOR * np.sqrt(height), SHORTEST_PERIOD)


def waves_from_wind(ticks: Ticks, speed: Floats, direction: Floats) -> Floats:
    """Where waves come from at `ticks`: the direction of the recent wind's mean stress."""
    stress = (speed**2 + 0.01) * np.exp(1j * np.radians(direction))
    total = np.r_[0, np.cumsum(stress)]
    recent = total[1:] - total[np.searchsorted(ticks, ticks - SEA_MEMORY, side="right")]
    return bearing(np.angle(recent, deg=True))


def _tide(ticks: Ticks) -> np.ndarray:
    """The semi-diurnal tide as a phasor: length 1 at springs, real at high water."""
    turns = 2j * np.pi * (ticks - _SPRINGS)
    return (1 - _SOLAR_SHARE) * np.exp(turns / _M2) + _SOLAR_SHARE * np.exp(turns / _S2)


def tidal_stream(ticks: Ticks) -> tuple[Floats, Floats]:
    """Speed (m/s) and going-to direction (degrees) of a stream that turns clockwise."""
    tide = _tide(ticks)
    stream = STREAM * (tide.real + 1j * STREAM_WIDTH * tide.imag)
    return np.abs(stream), bearing(STREAM_AXIS + np.angle(stream, deg=True))


def tidal_depth(ticks: Ticks, mean: float) -> Floats:
    """The depth (m) where it is `mean` at half tide."""
    return mean + min(TIDE_HEIGHT, mean / 20) * _tide(ticks).real
