"""The 2 Hz clock. A *tick* is a count of half seconds since 1970-01-01 00:00 UTC."""

import re
from datetime import datetime

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError

STEP = 0.5  # s
SECOND = 2
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
MILLISECONDS_PER_TICK = 500

Time = str | datetime | np.datetime64 | int  # A whole number is a tick.


def to_tick(time: Time) -> int:
    """The tick at or before `time`. A time without a zone is UTC; text is year first."""
    if isinstance(time, int | np.integer):
        return int(time)
    import pandas as pd

    try:
        # 01/02/2009 is two different days, so only year-first spellings are taken.
        if isinstance(time, str) and not re.match(r"\s*\d{4}", time):
            raise ValueError(time)
        return int(to_ticks(pd.Timestamp(time).to_datetime64()))
    except ValueError:
        raise InputError(f"'{time}' is not a time. Write it like 2009-12-17T21:00 (UTC).") from None


def to_ticks(times: ArrayLike) -> NDArray[np.int64]:
    """The tick at or before each of the UTC `times`, which are NumPy's or pandas'."""
    return np.asarray(times, "datetime64[ms]").astype(np.int64) // MILLISECONDS_PER_TICK


def to_times(ticks: ArrayLike) -> NDArray[np.datetime64]:
    """UTC times of `ticks`, in the same shape."""
    return (np.asarray(ticks, dtype=np.int64) * MILLISECONDS_PER_TICK).astype("datetime64[ms]")


def to_text(tick: int) -> str:
    """`tick` as '2009-12-17 21:00:00', in UTC."""
    return str(to_times(tick).astype("datetime64[s]")).replace("T", " ")
