import numpy as np
import pytest
from scipy.spatial.distance import cdist

from icm._neighbours import add_squares, nearest


@pytest.mark.parametrize("axes", [0, 1, 4, 11])
def test_squares_match_scipy(axes):
    random = np.random.default_rng(axes)
    queries, cases = (random.normal(size=(n, axes)).astype(np.float32) for n in (7, 101))
    table = np.ones((7, 101), np.float32)
    add_squares(queries, cases.T.copy(), table)
    np.testing.assert_allclose(table, 1 + cdist(queries, cases, "sqeuclidean"), rtol=1e-6)


@pytest.mark.parametrize("seed", range(30))
def test_nearest_matches_a_sort_with_ties_to_the_later_case(seed):
    random = np.random.default_rng(seed)
    cases, n, levels = random.choice([0, 3, 50, 400]), random.choice([1, 40]), 10 ** (seed % 5)
    table = random.integers(levels, size=(5, cases)).astype(np.float32)
    table[random.random(table.shape) < 0.2] = np.inf
    for row, places, distances in zip(table, *nearest(table, n), strict=True):
        expected = sorted(np.flatnonzero(np.isfinite(row)), key=lambda j: (row[j], -j))[:n]
        assert places[np.isfinite(distances)].tolist() == expected
        assert distances[: len(expected)].tolist() == row[expected].tolist()
