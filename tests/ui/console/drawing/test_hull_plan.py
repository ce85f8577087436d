from itertools import combinations

import numpy as np
import pytest

from ui.console.drawing.hull_plan import hull_plan


@pytest.mark.parametrize("count", range(1, 13))
def test_symbols_lie_apart_within_the_plan_and_in_their_true_order(count):
    random = np.random.default_rng(count)
    for _ in range(30):
        forward = random.choice([-0.5, -0.48, -0.3, 0, 0.35, 0.4, 0.42], count)
        positions = list(zip(forward, random.choice([-0.4, -0.2, 0, 0.4], count), strict=True))
        plan = hull_plan(positions, length=150, widest=96)
        assert sorted(plan.places) == list(range(count)) and plan.symbol >= 8
        for x, y in plan.places.values():
            assert abs(x) + plan.symbol / 2 <= plan.breadth / 2 + 1e-6
            assert abs(y) + plan.symbol / 2 <= 75
        for one, other in combinations(range(count), 2):
            starboard, aft = np.subtract(plan.places[one], plan.places[other])
            ahead, across = np.subtract(positions[one], positions[other])
            assert max(abs(starboard), abs(aft)) >= plan.symbol - 1e-6
            assert aft * ahead <= 0 if aft else starboard * across > 0
