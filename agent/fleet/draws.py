"""The kinds of random draw that the fleet is made with."""

import math

from numpy.random import Generator


def between(random: Generator, low: float, high: float) -> float:
    """Draw a size or a factor evenly on a logarithmic scale."""
    return math.exp(random.uniform(math.log(low), math.log(high)))


def happens(random: Generator, chance: float) -> bool:
    return bool(random.random() < chance)
