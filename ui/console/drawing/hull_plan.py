"""Where each thruster's symbol goes on a plan of the hull, so that no two overlap."""

from collections.abc import Sequence
from typing import NamedTuple

from .pen import Point

_ABREAST = 0.03  # Thrusters within this share of the length of each other may share a row.
_LARGEST_SYMBOL = 50.0  # design pixels across
_BOW, _STERN = 0.15, 0.02  # the shares of the plan's length that are too narrow for a symbol


class HullPlan(NamedTuple):
    """A plan with midships at the origin and the bow up, in design pixels."""

    rows: list[list[int]]  # the thrusters' indices, from bow to stern and from port to starboard
    places: dict[int, Point]
    symbol: float  # the room for each symbol, across
    breadth: float


def hull_plan(positions: Sequence[Point], length: float, widest: float) -> HullPlan:
    """Lay thrusters out on a plan of this `length`, and at most `widest` across.

    `positions` are forward of midships as a share of the hull's length, and to starboard as a share
    of its beam. Each symbol is as near its true place as its neighbours allow.
    """
    rows: list[list[int]] = []
    for index in sorted(range(len(positions)), key=lambda index: -positions[index][0]):
        forward, across = positions[index]
        beside = [positions[other] for other in rows[-1]] if rows else []
        if beside and all(x - forward < _ABREAST and y != across for x, y in beside):
            rows[-1] = sorted([*rows[-1], index], key=lambda index: positions[index][1])
        else:
            rows.append([index])
    first, last = (_BOW - 0.5) * length, (0.5 - _STERN) * length
    abreast = max(map(len, rows), default=1)
    symbol = min(_LARGEST_SYMBOL, (last - first) / max(len(rows), 4), widest / max(abreast, 2))
    breadth = min(widest, max(0.36 * length, max(abreast, 2) * symbol))
    places = {}
    along = _spaced([-positions[row[0]][0] * length for row in rows], first, last, symbol)
    for row, y in zip(rows, along, strict=True):
        wanted = [positions[index][1] * breadth for index in row]
        xs = _spaced(wanted, -breadth / 2, breadth / 2, symbol)
        places.update({index: (x, y) for index, x in zip(row, xs, strict=True)})
    return HullPlan(rows, places, symbol, breadth)


def _spaced(centres: list[float], low: float, high: float, size: float) -> list[float]:
    """Move rising `centres` until things of this `size` on them lie apart and within the bounds."""
    spaced, edge = [], low
    for index, centre in enumerate(centres):
        farthest = high - (len(centres) - index - 0.5) * size
        spaced.append(min(max(centre, edge + size / 2), farthest))
        edge = spaced[-1] + size / 2
    return spaced
