"""Convert a column to our unit, and remove missing-value codes and values that are flagged bad."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..clock import to_text
from ..errors import InputError
from ..variables import VARIABLES, Floats, Mask, Ticks, is_direction
from .names import variable_of
from .options import Options
from .source import Field, Raw, Source
from .units import converter

# For each reason, the "count" of values that it removed, the "largest" of them, and its "time".
Removed = dict[str, dict[str, Any]]

_NINES = np.array([99, 99.9, 99.99, 999, 999.9, 999.99])
_FAR = 1.4  # a run of nines is a code if it is this many times the largest other values
_NEGATIVE_CODES = np.array([-1, -9, -9.9, -9.99, -99, -99.9, -99.99])


def clean(
    source: Source, field: Field, raw: Raw, unit: str, missing: Sequence[float]
) -> tuple[Floats, Removed]:
    """Return the values of `field` in our unit, with NaN where unusable, and what was removed.

    `raw` is in `unit`, and `missing` are further codes for no value that the user has named.
    """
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
    code = _codes(raw.values, values, quantity, highest)
    values[code & ((values < lowest) | (values > highest))] = np.nan
    if source.provider.stored is None:  # our own files hold no codes
        remove(values, code, ticks, removed, "likely missing-value codes")
    if raw.flagged is not None:
        remove(values, raw.flagged, ticks, removed, "quality flags")
    invalid = (raw.values < raw.valid[0]) | (raw.values > raw.valid[1])
    remove(values, invalid, ticks, removed, "the file's valid range")

    if quantity == "depth" and not (values > 0).any():
        values = -values  # the file gives the height of the sea floor
    wrong = (values < lowest) | (values > highest)
    count = np.count_nonzero(~np.isnan(values))
    if wrong.sum() > max(0.2 * count, 1) or 0 < count == wrong.sum():
        raise InputError(
            f"{name}, column {field.label!r}: {wrong.sum()} values, such as "
            f"{raw.values[wrong.argmax()]:g}, are impossible as {variable} in {unit}. State the "
            f"unit with --unit {variable}=UNIT, a code for no value with --missing, or the right "
            f"column with --column {quantity}=NAME."
        )
    remove(values, wrong, ticks, removed, "the range check")
    return values, removed


def _codes(values: Floats, converted: Floats, quantity: str, highest: float) -> Mask:
    """Find the `values` that stand for "no value". `highest` is in the unit of `converted`.

    Codes are judged per column, because 99 is a possible direction, or wave height in cm.
    """
    if quantity == "depth":
        code = (np.abs(values) >= 9999) | np.isin(values, [0, -999])
        doubtful = np.isin(np.abs(values), _NINES)
        sound = np.abs(values[~code & ~doubtful & ~np.isnan(values)])
        return code | (doubtful & (np.abs(values) > _FAR * sound.max())) if len(sound) else code
    shares = np.abs(converted) / highest
    code = (shares > 1e3) | (values <= -999) | (values >= 9999)
    if quantity == "wave_period":
        code |= values == 0
    # Negative values need not be codes in components, or in bearings from -180 to 180.
    signed = quantity.endswith(("_u", "_v"))
    negative = np.flatnonzero((values < 0) & ~code)
    if not signed and np.isin(values[negative], _NEGATIVE_CODES).all():
        code[negative] = True

    large = np.flatnonzero(np.abs(values) >= (999 if is_direction(quantity) else 99))
    nines = large[np.isin(np.abs(values[large]), _NINES)]
    code[nines[shares[nines] > 1]] = True
    # Nines that could be real weather are a code only if they are far above all other values.
    nines = nines[~code[nines] & ((np.abs(values[nines]) != 99) | (shares[nines] > 0.5))]
    if len(nines):
        others = np.abs(np.delete(np.where(code, np.nan, values), nines))
        usual = 0 if np.isnan(others).all() else np.nanquantile(others, 0.999)
        code[nines[np.abs(values[nines]) > _FAR * usual]] = True
    return code


def remove(values: Floats, which: Mask, ticks: Ticks, removed: Removed, reason: str) -> None:
    """Set `values` to NaN where `which` is true, and enter that in `removed` under `reason`."""
    if (which := which & ~np.isnan(values)).any():
        largest = np.flatnonzero(which)[values[which].argmax()]
        removed[reason] = {
            "count": int(which.sum()),
            "largest": round(float(values[largest]), 3),
            "time": to_text(ticks[largest]),
        }
        values[which] = np.nan


_USUAL_BAD = ("3", "4", "9")  # suspect, bad and missing, in both OceanSITES and QARTOD
_BAD_WORDS = re.compile("bad|fail|suspect|question|doubt|missing|invalid|erroneous|reject|wrong")
_GOOD_WORDS = re.compile("^$|^ok$|good|pass|valid|accept|approved|not.?(evaluated|checked)")


def bad_flags(
    place: str, flags: dict[str, str], quantity: str, options: Options, usual: bool
) -> list[str]:
    """Return those of the `flags` that mean bad, or ask the user if that cannot be known.

    Args:
        place: The file and the column of flags, for the message.
        flags: Each flag that occurs beside a value, in lower case, with its meaning in the file's
            own words or else with itself.
        quantity: What the flagged values are.
        options: The user's options, whose `bad_flags` replace all other knowledge.
        usual: Whether the flags are known to follow the OceanSITES or the QARTOD scheme.
    """
    variable = variable_of(quantity)
    told = [str(f) for f in options.bad_flags if str(f).rpartition("=")[0] in ("", variable)]
    if told:
        options.applied.update(f"--bad-flag {flag}" for flag in told)
        return list(flags.keys() & {flag.rpartition("=")[2].lower() for flag in told})
    bad = [flag for flag, word in flags.items() if _BAD_WORDS.search(word)]
    others = [word for flag, word in flags.items() if flag not in bad]
    coded = [flag for flag, word in flags.items() if word in _USUAL_BAD]
    if not usual and (len(others) > 1 or coded) and not all(map(_GOOD_WORDS.search, others)):
        shown = ", ".join(flag or "blank" for flag in sorted(flags)[:12])
        raise InputError(
            f"{place}: {variable} has the flags {shown}, and the file does not say what they mean. "
            "Name each bad one with --bad-flag FLAG, or with --bad-flag "
            f"{variable}=FLAG if it is bad for this variable only. If all are good, add "
            "--bad-flag none. In the OceanSITES and QARTOD schemes, 3, 4 and 9 are bad."
        )
    return bad + coded
