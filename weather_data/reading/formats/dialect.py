"""What a provider's kind of table adds to its column names."""

import re
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any

from ...table import Table
from ...table.cells import Mask
from ..names import Meaning
from ..units import bare_name


@dataclass
class Dialect:
    """How to read a table. The defaults are those of a plain CSV file."""

    format: str = "table"
    credits: list[str] = field(default_factory=list)
    meanings: dict[int, Meaning | None] = field(default_factory=dict)  # by column
    standard: bool = False  # where a column is silent, it has our unit and convention
    zone: tzinfo | None = None
    misfits: Mask | None = None  # the rows that have lost cells, where short rows are usual
    sensor_depths: bool = False  # a column "depth" is that of the sensor
    position: tuple[float, float] | None = None
    stored: dict[str, Any] | None = None


def columns_named(table: Table, form: str) -> list[int]:
    """The columns whose names, without units and punctuation, match the pattern `form`."""
    return [i for i, name in enumerate(table.names) if re.fullmatch(form, bare_name(name))]
