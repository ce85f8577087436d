"""From a file's column to values in our unit, without flagged values and missing-value codes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .clock import to_text
from .errors import InputError
from .source import Field, Raw
from .units import converter
from .variables import VARIABLES, Floats, Ticks, is_direction

# For each reason: how many values it removed, the largest of them, and the time of that.
Removed = dict[str, dict[str, Any]]

_NINES = np.array([99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 9999.99])
_NEGATIVE_CODES = np.array([-1, -9, -9.9, -9.99, -99, -99.9, -99.99])
_BEYOND_ANY = 30_000  # codes such as 32767, 99999 and 1e20


def clean(
    name: str, field: Field, raw: Raw, unit: str, ticks: Ticks, missing: Sequence[float]
) -> tuple[Floats, Removed]:
    """The values of `field` in our unit, NaN where unusable, and what was removed."""
    quantity = field.meaning.quantity
    convert = converter(quantity, unit)
    variable = quantity.replace("_u", "_speed").replace("_v", "_speed")
    if convert is None:
        raise InputError(
            f"{name}, column {field.label!r}: {unit!r} is not a unit that is known for {variable}. "
            f"State the unit with --unit {variable}=UNIT, or choose another --column."
        )
    values = np.where(_is_code(raw.values, quantity, missing), np.nan, raw.values)
    values = convert(values)
    removed: Removed = {}
    if raw.flagged is not None:
        remove(values, raw.flagged & ~np.isnan(values), ticks, removed, "quality flags")

    lowest, highest = VARIABLES[variable].lowest, VARIABLES[variable].highest
    if variable != quantity or is_direction(quantity):
        lowest = -highest
    elif quantity == "depth" and not (values > 0).any():
        values = -values  # given as the height of the sea floor
    wrong = (values < lowest) | (values > highest)
    if wrong.sum() > max(0.2 * np.count_nonzero(~np.isnan(values)), 1):
        raise InputError(
            f"{name}, column {field.label!r}: {wrong.sum()} values, such as "
            f"{raw.values[wrong.argmax()]:g}, are impossible as {variable} in {unit}. State the "
            f"unit with --unit {variable}=UNIT, a code for no value with --missing, or the right "
            f"column with --column {quantity}=NAME."
        )
    remove(values, wrong, ticks, removed, "the range check")
    return values, removed


def _is_code(values: Floats, quantity: str, missing: Sequence[float]) -> np.ndarray:
    """Which `values` stand for "no value". Codes are judged per column: 99 can be a direction."""
    code = (np.abs(values) > _BEYOND_ANY) | (values <= -999) | np.isin(values, missing)
    if quantity == "depth":
        code = (
            (np.abs(values) >= 9999) | (values == -999) | (values == 0) | np.isin(values, missing)
        )
    if quantity == "wave_period":
        code |= values == 0
    signed = quantity.endswith(("_u", "_v"))
    negative = values[(values < 0) & ~code]
    # Bearings from -180 to 180 and components have negative values that are no codes.
    codes = _NEGATIVE_CODES[4:] if signed else _NEGATIVE_CODES
    if len(negative) and (signed or np.isin(negative, codes).all()):
        code |= np.isin(values, codes)

    # Nines are a code where they stand far above all else in the column.
    nines = np.isin(values, _NINES[3:] if is_direction(quantity) else _NINES)
    if nines.any():
        others = np.abs(values[~nines & ~code & ~np.isnan(values)])
        usual = 999 if quantity == "depth" else 10
        ceiling = 1.5 * np.quantile(others, 0.999) if len(others) else usual
        code |= nines & (values > min(max(ceiling, usual), np.inf if quantity == "depth" else 998))
    return code


def remove(values: Floats, which: np.ndarray, ticks: Ticks, removed: Removed, reason: str) -> None:
    if which.any():
        largest = np.flatnonzero(which)[values[which].argmax()]
        removed[reason] = {
            "count": int(which.sum()),
            "largest": round(float(values[largest]), 3),
            "time": to_text(ticks[largest]),
        }
        values[which] = np.nan
