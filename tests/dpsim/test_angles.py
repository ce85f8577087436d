import math

import numpy as np
import pytest

from dpsim.angles import atan2, sin_cos, wrap

ANGLES = np.linspace(-math.pi, math.pi, 721)


def test_the_polynomials_agree_with_the_library():
    for angle in ANGLES:
        assert sin_cos(angle) == pytest.approx((math.sin(angle), math.cos(angle)), abs=2e-5)
        assert atan2(3 * math.sin(angle), 3 * math.cos(angle)) == pytest.approx(angle, abs=2e-5)
    assert atan2(0.0, 0.0) == 0


def test_angles_wrap():
    assert wrap(7 * math.pi / 2) == pytest.approx(-math.pi / 2)
