"""An endless Gaussian signal made of FFT blocks that are fixed in time and fade into each other.

Every block has random numbers of its own, so nothing repeats, and a spectrum of its own, so the
sea can change without a jump in phase.
"""

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from ..clock import STEP
from .noise import NORMAL, Stream, draws
from .spectra import Floats


class Blocks:
    """A Gaussian signal made of blocks of `length` ticks, of which one starts every `hop` ticks.

    The blocks are always transformed in batches of the same size, `batch`. SciPy's rounding depends
    on that size, and a tick must have the same value whichever stretch it is computed in.
    """

    def __init__(self, stream: Stream, length: int, hop: int, batch: int) -> None:
        self.stream, self.length, self.hop, self.batch = stream, length, hop, batch
        self.frequencies = (np.arange(1, length // 2 + 1) / (length * STEP)).astype(np.float32)
        overlap = length - hop
        # The squares of the two fades sum to one, which keeps the variance constant.
        self._fade_in = np.sin(np.pi / 2 * (np.arange(overlap) + 0.5) / overlap).astype(np.float32)

    def starts(self, start: int, stop: int) -> NDArray[np.int64]:
        """The first tick of each block that overlaps [start, stop)."""
        first = (start - self.length) // self.hop + 1
        return np.arange(first * self.hop, stop, self.hop)

    def signal(
        self, seed: int, shares: Floats, start: int, stop: int, analytic: bool
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Return two series of unit variance for the ticks [start, stop).

        `shares` has a row for each block, with the fraction of the variance at each of the
        `frequencies`. If `analytic` is true, the second series is the Hilbert transform of the
        first. Otherwise the two are independent.
        """
        starts = self.starts(start, stop)
        half = self.length // 2
        lines = half if analytic else self.length
        indices = draws(seed, self.stream, int(starts[0]) // self.hop, len(starts), 2 * lines)
        random = NORMAL.take(indices, mode="wrap").view(np.complex64)
        amplitudes = np.sqrt(shares if analytic else shares / 2)
        batches = np.zeros((-(-len(starts) // self.batch), self.batch, self.length), np.complex64)
        blocks = batches.reshape(-1, self.length)[: len(starts)]
        np.multiply(random[:, :half], amplitudes, out=blocks[:, 1 : half + 1])
        if not analytic:
            blocks[:, half:] += random[:, half:] * amplitudes[:, ::-1]
        for batch in batches:
            batch[:] = scipy.fft.ifft(batch, norm="forward", overwrite_x=True)
        wanted = slice(start - starts[0], stop - starts[0])
        return self._join(blocks.real)[wanted], self._join(blocks.imag)[wanted]

    def _join(self, blocks: NDArray[np.float32]) -> NDArray[np.float32]:
        """Lay the blocks end to end, cross-fading where they overlap."""
        joined = blocks[:, : self.hop].copy()
        overlap = joined[:, : len(self._fade_in)]
        overlap *= self._fade_in
        overlap[1:] += blocks[:-1, self.hop :] * self._fade_in[::-1]
        return joined.ravel()
