"""Write the risk, and the chances of the classes, so that the figures on the card agree."""

import math

_LEAST, _MOST = 0.01, 0.99  # Sudden faults cannot be foreseen, so a finer figure would mislead.
_MOST_DIGITS = 4


def risk(chance: float, cap: float) -> str:
    """Write the risk rounded up, and finely enough that it reads on the right side of `cap`."""
    if chance < min(_LEAST, cap):
        return f"under {100 * min(_LEAST, cap):g}%"
    return f"over {_MOST:.0%}" if chance > _MOST else f"{_rounded(chance, cap):g}%"


def classes(chance: float, far: float, cap: float) -> tuple[str, ...]:
    """Write the chance of each class, so that the outer two add up to the risk as it is written.

    `chance` is the risk, and `far` the chance of the outermost class.
    """
    shown = 0.0 if chance < min(_LEAST, cap) else _rounded(chance, cap)
    outer = min(round(100 * far), shown)
    return tuple(
        "<1%" if each == 0 else ">99%" if each == 100 else f"{each:g}%"
        for each in (100 - shown, shown - outer, outer)
    )


def _rounded(chance: float, cap: float) -> float:
    """Return `chance` in per cent."""
    for digits in range(_MOST_DIGITS):
        shown = math.ceil(round(100 * chance * 10**digits, 9)) / 10**digits
        if (shown > round(100 * cap, 9)) == (chance > cap):
            break
    return shown
