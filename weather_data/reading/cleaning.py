"""From a file's column to values in our unit, without flagged values and missing-value codes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..clock import to_text
from ..errors import InputError
from ..table.cells import Mask
from ..variables import VARIABLES, Floats, Ticks, is_direction
from .names import variable_of
from .source import Field, Raw, Source
from .units import converter

# For each reason: how many values it removed, the largest of them, and the time of that.
Removed = dict[str, dict[str, Any]]

_NINES = np.array([99, 99.9, 99.99, 999, 999.9, 999.99])
_FAR = 1.4  # times the largest other values
_NEGATIVE_CODES = np.array([-1, -9, -9.9, -9.99, -99, -99.9, -99.99])


def clean(
    source: Source, field: Field, raw: Raw, unit: str, missing: Sequence[float]
) -> tuple[Floats, Removed]:
    """The values of `field` in our unit, NaN where unusable, and what was removed."""
    name, ticks, quantity = source.name, source.ticks, field.meaning.quantity
    convert = converter(quantity, unit)
    variable = variable_of(quantity)
    if convert is None:
        raise InputError(
            f"{name}, column {field.label!r}: {unit!r} is not a unit that is known for {variable}. "
            f"State the unit with --unit {variable}=UNIT, or choose another --column."
        )
    lowest, highest = VARIABLES[variable].lowest, VARIABLES[variable].highest
    if variable != quantity or is_direction(quantity):
        lowest = -highest
    values = convert(raw.values)
    removed: Removed = {}
    if len(missing):
        values[np.isin(raw.values, missing)] = np.nan
    if (code := _codes(raw.values, values, quantity, highest)) is not None:
        possible = (values >= lowest) & (values <= highest)
        if source.stored is None:  # our own files hold no codes
            remove(values, code & possible, ticks, removed, "likely missing-value codes")
        values[code & ~possible] = np.nan
    if raw.flagged is not None and raw.flagged.any():
        remove(values, raw.flagged & ~np.isnan(values), ticks, removed, "quality flags")

    if quantity == "depth" and not (values > 0).any():
        values = -values  # given as the height of the sea floor
    wrong = (values < lowest) | (values > highest)
    if not wrong.any():
        return values, removed
    count = np.count_nonzero(~np.isnan(values))
    if wrong.sum() > max(0.2 * count, 1) or wrong.sum() == count:
        raise InputError(
            f"{name}, column {field.label!r}: {wrong.sum()} values, such as "
            f"{raw.values[wrong.argmax()]:g}, are impossible as {variable} in {unit}. State the "
            f"unit with --unit {variable}=UNIT, a code for no value with --missing, or the right "
            f"column with --column {quantity}=NAME."
        )
    remove(values, wrong, ticks, removed, "the range check")
    return values, removed


def _codes(values: Floats, converted: Floats, quantity: str, highest: float) -> Mask | None:
    """Which `values` stand for "no value", if any may. `highest` is in the unit of `converted`.

    Codes are judged per column: 99 is a fair direction, and a fair wave height in cm.
    """
    if quantity == "depth":
        code = (np.abs(values) >= 9999) | np.isin(values, [0, -999])
        doubtful = np.isin(np.abs(values), _NINES)
        sound = np.abs(values[~code & ~doubtful & ~np.isnan(values)])
        return code | (doubtful & (np.abs(values) > _FAR * sound.max())) if len(sound) else code
    smallest, nine = np.fmin.reduce(values), 999 if is_direction(quantity) else 99
    if smallest >= (quantity == "wave_period") and np.fmax.reduce(values) < nine:
        return None
    shares = np.abs(converted) / highest
    code = (shares > 1e3) | (values <= -999) | (values >= 9999)
    if quantity == "wave_period":
        code |= values == 0
    # Bearings from -180 to 180 have negative values that are no codes, and so have components.
    signed = quantity.endswith(("_u", "_v"))
    negative = np.flatnonzero((values < 0) & ~code)
    if not signed and np.isin(values[negative], _NEGATIVE_CODES).all():
        code[negative] = True

    large = np.flatnonzero(np.abs(values) >= nine)
    nines = large[np.isin(np.abs(values[large]), _NINES)]
    code[nines[shares[nines] > 1]] = True
    # Nines that the weather could give are a code only where they stand far above all else.
    nines = nines[~code[nines] & ((np.abs(values[nines]) != 99) | (shares[nines] > 0.5))]
    if len(nines):
        others = np.abs(np.delete(np.where(code, np.nan, values), nines))
        usual = 0 if np.isnan(others).all() else np.nanquantile(others, 0.999)
        code[nines[np.abs(values[nines]) > _FAR * usual]] = True
    return code


def remove(values: Floats, which: Mask, ticks: Ticks, removed: Removed, reason: str) -> None:
    if which.any():
        largest = np.flatnonzero(which)[values[which].argmax()]
        removed[reason] = {
            "count": int(which.sum()),
            "largest": round(float(values[largest]), 3),
            "time": to_text(ticks[largest]),
        }
        values[which] = np.nan
