import numpy as np
import pytest

from dpsim.log import packing
from dpsim.log.layout import decode, missing_code
from weather_data import InputError


def encoded(values, resolution=0.01):
    codes = np.empty(len(values), np.int16)
    packing.encode("north", np.array(values, np.float32), resolution, codes)
    return codes


def test_values_come_back_as_the_nearest_step():
    codes = encoded([0.07, -1.236, 327.67, -327.67])
    assert codes.tolist() == [7, -124, 32767, -32767]
    assert list(map(str, decode(codes, 0.01))) == ["0.07", "-1.24", "327.67", "-327.67"]


@pytest.mark.parametrize("place", [0, 50, 99])
@pytest.mark.parametrize("wrong", [327.68, -327.68, 655.36, 1e30, np.inf, -np.inf])
def test_a_value_that_would_wrap_is_an_error(wrong, place):
    values = np.zeros(100)
    values[place] = wrong
    with pytest.raises(InputError, match=r"north left the range .* \+-327.67"):
        encoded(values)


@pytest.mark.filterwarnings("ignore:All-NaN")
def test_extremes_pass_missing_samples_by():
    rng = np.random.default_rng(0)
    codes = rng.integers(-32767, 32768, 3 * 7200).astype(np.int16)
    codes[7000:14500] = missing_code(codes.dtype)
    codes[:120], codes[120:240] = 32767, -32767
    minutes = np.empty((180, 2), np.int16)
    packing.minute_extremes(codes, minutes)

    for found, width in ((minutes, 120), (packing.coarsen(minutes, 60), 7200)):
        values = decode(codes, 1).reshape(-1, width)
        expected = np.stack([np.nanmin(values, 1), np.nanmax(values, 1)], 1)
        np.testing.assert_array_equal(decode(found, 1), expected)


@pytest.mark.parametrize("place", [0, 50, 99])
def test_nan_is_stored_as_a_missing_sample(place):
    values = np.ones(100)
    values[place] = np.nan
    np.testing.assert_array_equal(decode(encoded(values), 0.01), values)
