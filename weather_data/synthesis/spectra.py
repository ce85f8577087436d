"""The spectra of gusts and of waves. Arguments broadcast, and keep their precision."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]

HIGHEST_PEAK = 5  # the largest peak factor gamma of a JONSWAP sea; the least is 1
_NPD_EXPONENT = 0.468


def npd(frequency: Floats, speed: Floats) -> Floats:
    """The NPD (Froya) gust spectrum at a height of 10 m, in (m/s)^2/Hz.

    `frequency` is in Hz, and the mean wind `speed` is in m/s and above zero.
    """
    reduced = frequency**_NPD_EXPONENT * (172 * (speed / 10) ** -0.75) ** _NPD_EXPONENT
    return 320 * (speed / 10) ** 2 * np.exp(np.log(1 + reduced) * (-5 / (3 * _NPD_EXPONENT)))


def peak_enhancement(height: Floats, period: Floats) -> Floats:
    """JONSWAP's peak factor gamma for a `height` Hs (m) and `period` Tp (s), by DNV-RP-C205."""
    age = period / np.sqrt(np.maximum(height, 1e-6))
    return np.minimum(np.maximum(np.exp(5.75 - 1.15 * age), 1), HIGHEST_PEAK)


def jonswap_shares(frequency: Floats, period: Floats, gamma: Floats) -> Floats:
    """The fraction of a JONSWAP sea's variance that falls on each frequency.

    `frequency` is in Hz and evenly spaced along the last axis. `period` is Tp in s.
    """
    # Below 0.4 of the peak frequency there is no energy, and exp() would underflow slowly.
    relative = np.maximum(frequency * period, 0.4)
    off_peak = relative - 1
    widths = np.maximum(off_peak / 0.09, off_peak / -0.07)
    peak = np.exp(-0.5 * np.minimum(widths * widths, 50))
    inverse_fourth = 1 / np.square(np.square(relative))
    density = inverse_fourth / relative * np.exp(np.log(gamma) * peak - 1.25 * inverse_fourth)
    return density / density.sum(axis=-1, keepdims=True)
