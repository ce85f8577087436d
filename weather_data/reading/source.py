"""What the reader of every format hands over: times, and the columns that may hold weather."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any, NamedTuple

import numpy as np

from ..variables import Floats, Mask, Ticks
from .names import Meaning


class Raw(NamedTuple):
    """The values of a column in the file's own unit, one for each time."""

    values: Floats
    flagged: Mask | None = None  # which of them a quality flag marks as bad
    heights: Floats | float | None = None  # m; of the anemometer, for all values or for each
    valid: tuple[float, float] = (-np.inf, np.inf)  # the range that the file allows


class Field(NamedTuple):
    """A column that may hold weather."""

    label: str  # as the file spells it
    meaning: Meaning
    load: Callable[[], Raw]  # called only if the field is used


@dataclass
class Provider:
    """What is known about a file from its format."""

    format: str = "table"
    credits: list[str] = field(default_factory=list)
    # Whether the format prescribes our units and conventions, and the usual quality flags.
    standard: bool = False
    stored: dict[str, Any] | None = None  # the attributes that `write` left in a converted file
    buoy: bool = False  # if so, the wind is from a low mast
    # The tick at which each deployment began, in order, and its anemometer's height in m.
    deployments: list[tuple[int, float]] = field(default_factory=list)
    refusal: str = ""  # why this kind of file is of no use, as a sentence that follows "It is"
    summary: bool = False  # whether it only repeats part of the provider's main file


@dataclass
class Source:
    """One series of records from one place, in the order of the file."""

    name: str  # of the file
    provider: Provider
    labels: list[str]  # of all columns, including those that are not weather
    series_labels: list[str] = field(default_factory=list)  # of those that have a value per time
    ticks: Ticks = field(default_factory=lambda: np.empty(0, np.int64))
    fields: list[Field] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    remarks: str = ""  # the free text around a table
    layered: bool = False  # whether each time repeats for several depths, the shallowest first
    station: str | None = None
    position: tuple[float, float] | None = None  # degrees north and east


@dataclass
class Dialect(Provider):
    """How to read a table. The defaults are those of a plain CSV file."""

    meanings: Mapping[int, Meaning | None] = field(default_factory=dict)  # by column position
    zone: tzinfo | None = None
    misfits: Mask | None = None  # the rows that have lost cells, in a format that has short rows
    sensor_depths: bool = False  # whether a column "depth" is that of the sensor
    position: tuple[float, float] | None = None
    notes: list[str] = field(default_factory=list)
