"""Which minutes of a log become cases for the certainty vote, and what followed them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weather_data.clock import MINUTE

from ..bridge.findings import BLINDING, Guard
from ..drift import HORIZON

Columns = Mapping[str, NDArray[Any]]

# Cases are a horizon apart, so that no two share an outcome and many of them are not one event.
SLOT = HORIZON * MINUTE
WEATHER = "wind_speed", "wave_height", "wave_period", "current_speed"
COLUMNS = ("tick", "guards", "drift_peak_1", *WEATHER)


def table(columns: Columns, names: Iterable[str], rows: Any = slice(None)) -> NDArray[np.float32]:
    """Return the columns `names` side by side, with shape (rows, names)."""
    return np.array([columns[name][rows] for name in names], dtype=np.float32).T


def rows_of(columns: Columns, rows: Any) -> dict[str, NDArray[Any]]:
    return {name: column[rows] for name, column in columns.items()}


def joined(parts: Sequence[Columns]) -> dict[str, NDArray[Any]]:
    """Return the rows of `parts`, which have the same columns, one part after another."""
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def blinded(minutes: Columns) -> NDArray[np.bool_]:
    """Whether the bridge's readings cannot be believed, at each minute."""
    return minutes["guards"] & np.uint32(BLINDING) > 0


def slots(minutes: Columns) -> NDArray[np.intp]:
    """Return the rows on the quarter hour with sound readings, then and for 15 minutes after."""
    ticks = minutes["tick"]
    rows = np.flatnonzero((ticks % SLOT == 0) & ~blinded(minutes))
    rows = rows[rows + HORIZON < len(ticks)]
    rows = rows[ticks[rows + HORIZON] == ticks[rows] + SLOT]
    return rows[
        ~(_following(minutes["guards"], rows) & np.uint32(Guard.GPS | Guard.MISSING)).any(axis=1)
    ]


def drift_next(minutes: Columns, rows: NDArray[np.intp]) -> NDArray[np.float32]:
    """Return the largest measured drift in each of the 15 minutes after `rows`, in metres."""
    return _following(minutes["drift_peak_1"], rows)


def _following(column: NDArray[Any], rows: NDArray[np.intp]) -> NDArray[Any]:
    return column[rows[:, None] + np.arange(1, HORIZON + 1)]
