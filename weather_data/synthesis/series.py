"""The 2 Hz weather for any stretch of time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..angles import wrap_in_place
from ..clock import HOUR, MINUTE
from ..variables import Means
from .blocks import Blocks
from .noise import Stream
from .spectra import Floats, jonswap_shares, npd, peak_enhancement

Samples = NDArray[np.float32]

_WAVES = Blocks(Stream.WAVES, length=1024, hop=7 * MINUTE, batch=16)
_GUSTS = Blocks(Stream.GUSTS, length=8192, hop=HOUR, batch=1)
_CROSSWIND = 0.75  # the usual ratio of cross-wind to along-wind turbulence near the surface
_LIGHT_AIR = 0.5  # m/s; lighter winds get the gust spectrum and intensity of this speed
_PERIODS = (1.0, 40.0)  # s; the range of peak periods that a block at 2 Hz can represent
_THROUGH_MINUTE = np.arange(MINUTE, dtype=np.float32) / MINUTE

_SPEEDS = np.geomspace(_LIGHT_AIR, 120, 24)
_INTENSITIES = (
    np.sqrt(npd(_GUSTS.frequencies, _SPEEDS[:, None]).sum(axis=1) * _GUSTS.frequencies[0]) / _SPEEDS
)


class Series(NamedTuple):
    """Weather at every tick, in the records' units. The wind includes its gusts."""

    wind_speed: Samples
    wind_direction: Samples
    wave_height: Samples
    wave_period: Samples
    wave_direction: Samples
    current_speed: Samples
    current_direction: Samples
    depth: Samples
    wave_elevation: Samples  # m
    wave_quadrature: Samples  # m, the elevation's Hilbert transform

    @property
    def wave_envelope(self) -> Samples:
        """The amplitude of the passing wave group, in m."""
        return np.hypot(self.wave_elevation, self.wave_quadrature)


def synthesise(
    means: Callable[[NDArray[np.int64]], Means], seed: int, start: int, stop: int
) -> Series:
    """Return the 2 Hz weather for the ticks [start, stop).

    A tick has the same values whichever stretch it is computed in. Each block of gusts or waves
    takes its spectrum from the means at its first tick, so an instructor who changes the weather
    does not change the past.

    Args:
        means: A function that gives the mean weather at an array of ticks.
        seed: The seed of the gusts and waves.
        start, stop: The first tick, and the tick after the last.
    """
    gust_starts, wave_starts = _GUSTS.starts(start, stop), _WAVES.starts(start, stop)
    first = min(gust_starts[0], wave_starts[0])
    minutely = means(np.arange(first, stop + MINUTE, MINUTE))
    skipped, offset = divmod(start - first, MINUTE)

    def at_ticks(values: Floats, turning: bool = False) -> Samples:
        values = values[skipped:].astype(np.float32)
        change = np.diff(values)
        if turning:
            change -= 360 * np.rint(change / 360)
        samples = np.multiply.outer(change, _THROUGH_MINUTE)
        samples += values[:-1, None]
        return samples.ravel()[offset : offset + stop - start]

    def at_blocks(values: Floats, starts: NDArray[np.int64]) -> Samples:
        return values[(starts - first) // MINUTE, None].astype(np.float32)

    density = npd(
        _GUSTS.frequencies, np.maximum(at_blocks(minutely.wind_speed, gust_starts), _LIGHT_AIR)
    )
    shares = density / density.sum(axis=1, keepdims=True)
    along, across = _GUSTS.signal(seed, shares, start, stop, analytic=False)
    intensity = at_ticks(np.interp(minutely.wind_speed, _SPEEDS, _INTENSITIES))
    along *= intensity
    along += 1
    along *= at_ticks(minutely.wind_speed)
    across *= intensity
    across *= np.float32(np.degrees(_CROSSWIND))
    across += at_ticks(minutely.wind_direction, turning=True)

    period = np.clip(at_blocks(minutely.wave_period, wave_starts), *_PERIODS)
    gamma = peak_enhancement(at_blocks(minutely.wave_height, wave_starts), period)
    wave_shares = jonswap_shares(_WAVES.frequencies, period, gamma)
    # A sea's variance is Hs^2 / 16.
    elevation, quadrature = _WAVES.signal(seed, wave_shares / 16, start, stop, analytic=True)
    height = at_ticks(minutely.wave_height)
    elevation *= height
    quadrature *= height

    return Series(
        wind_speed=np.maximum(along, 0, out=along),
        wind_direction=wrap_in_place(across),
        wave_height=height,
        wave_period=at_ticks(minutely.wave_period),
        wave_direction=wrap_in_place(at_ticks(minutely.wave_direction, turning=True)),
        current_speed=at_ticks(minutely.current_speed),
        current_direction=wrap_in_place(at_ticks(minutely.current_direction, turning=True)),
        depth=at_ticks(minutely.depth),
        wave_elevation=elevation,
        wave_quadrature=quadrature,
    )
