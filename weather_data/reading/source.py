"""What every format's reader hands over: times, and the columns that may hold weather."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..variables import Floats, Ticks
from .names import Meaning

# Suspect, bad and missing, in both the OceanSITES and the QARTOD scheme.
BAD_FLAGS = (3, 4, 9)
BAD_WORDS = re.compile("bad|fail|suspect|question|doubt|missing|invalid|erroneous|reject|wrong")


class Raw(NamedTuple):
    """A column's values in the file's own unit, one for each time."""

    values: Floats
    flagged: NDArray[np.bool_] | None = None  # which of them a quality flag condemns
    level: float | None = None  # m: height of a wind, depth of a current, if only now known


class Field(NamedTuple):
    label: str  # as the file spells it
    meaning: Meaning
    load: Callable[[], Raw]  # called only for the fields that are used


@dataclass
class Source:
    """One series of records from one place, in the file's order."""

    name: str  # of the file
    format: str
    ticks: Ticks
    fields: list[Field]
    labels: list[str]  # of all columns, also those that are no weather
    credits: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    remarks: str = ""  # free text around a table
    standard: bool = False  # the format prescribes our units and conventions
    layered: bool = False  # times repeat for each depth, and the first is nearest the surface
    station: str | None = None
    position: tuple[float, float] | None = None
    stored: dict[str, Any] | None = None  # the attributes that `write` left in the file
