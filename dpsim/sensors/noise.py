"""Each sensor's own stream of noise, as a function of the seed and the tick."""

from functools import lru_cache

import numpy as np

from weather_data.synthesis.noise import NORMAL, Stream

from ..compiled import block

Noise = tuple[float, float, float, float]  # independent standard normal numbers

# The constants of SplitMix64 (Steele, Lea and Flood, 2014), which can start at any position.
_STEP = np.uint64(0x9E3779B97F4A7C15)
_MIXERS = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_INDEX = np.uint64(len(NORMAL) - 1)


@lru_cache(maxsize=256)
def stream_key(seed: int, group: int, index: int) -> int:
    """Return the key of one sensor's stream. It does not depend on the other sensors on board."""
    sequence = np.random.SeedSequence([seed, Stream.SENSORS, group, index])
    return int(sequence.generate_state(1, np.uint64).view(np.int64)[0])


@block
def noise_at(key: int, tick: int) -> Noise:
    """Return the four numbers that the stream with this `key` has for `tick`."""
    bits = np.uint64(key) + np.uint64(tick) * _STEP
    bits = (bits ^ bits >> np.uint64(30)) * _MIXERS[0]
    bits = (bits ^ bits >> np.uint64(27)) * _MIXERS[1]
    bits ^= bits >> np.uint64(31)
    return _normal(bits, 0), _normal(bits, 16), _normal(bits, 32), _normal(bits, 48)


@block
def _normal(bits: np.uint64, shift: int) -> float:
    return np.float64(NORMAL[bits >> np.uint64(shift) & _INDEX])
