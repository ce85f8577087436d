"""Give each line its time in UTC, from the logger's clock and the receivers' own times.

A logger's clock may be minutes off or in another zone, and may lack the date. A fix states its own
time, but often no date. So the fixes set the logger's clock, and that clock times all other lines.
Times are seconds since 1970.
"""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from weather_data import InputError
from weather_data.spans import last_true
from weather_data.variables import Floats, Mask

DAY_SECONDS = 86_400
_WEEK_ROLLOVER = 1024 * 7 * DAY_SECONDS  # An old GPS receiver's date can be early by this much.
# A line takes up to this many seconds to reach the logger, which is no error of the logger's clock.
_LATENCY = 1.0


class NoDateError(InputError):
    """Neither the logger nor a receiver says which day it is."""


def midnight(year: ArrayLike, month: ArrayLike, day: ArrayLike) -> Floats:
    """Return the start of each date, or NaN if there is no such day from 1970 to 2099."""
    year, month, day = np.broadcast_arrays(year, month, day)
    year = np.where(year < 100, 1980 + (year - 80) % 100, year)
    sound = (year >= 1970) & (year < 2100) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(sound, (year - 1970) * 12 + month - 1, 0).astype(np.int64)
    first, following = (
        (months + ahead).astype("datetime64[M]").astype("datetime64[D]").astype(float)
        for ahead in (0, 1)
    )
    return np.where(sound & (day <= following - first), (first + day - 1) * DAY_SECONDS, np.nan)


def nearest(of_day: Any, time: Any) -> Any:
    """Return the time nearest to `time` at which a clock shows `of_day` seconds since midnight."""
    return of_day + DAY_SECONDS * np.round((time - of_day) / DAY_SECONDS)


class Clock:
    """The clock of one file or feed.

    Args:
        begins: A time within half a day of the first line, for lines that give no date.

    Attributes:
        offset: The seconds that are added to the logger's latest time.
        took_the_day: Whether `begins` was needed.
        corrections: For a logger that gives dates, each time when `offset` changed, and to what.
    """

    def __init__(self, begins: float | None = None) -> None:
        self.offset, self.took_the_day, self._begins = 0.0, False, begins
        self.corrections: list[tuple[float, float]] = []
        self._last, self._has_logger, self._dated, self._is_set = np.nan, False, False, False
        self._borrowed = np.zeros((0, 2))
        self._stated = np.nan, np.nan  # the receivers' latest time of day, and when it was new

    def following(self, others: Iterable[Clock]) -> Self:
        """For a file without fixes, take the corrections from the same logger's other files."""
        known = sorted(each for other in others for each in other.corrections)
        self._borrowed = np.reshape(known, (-1, 2))
        return self

    def times(self, logged: Floats, dated: Mask, of_day: Floats, date: Floats) -> Floats:
        """Return the time of each of the next lines, which is NaN until one gives a time.

        Args:
            logged: The logger's time of each line, or NaN.
            dated: Whether that holds the date. If not, only its time of day is used.
            of_day: The seconds since midnight that the sentence itself states, or NaN.
            date: The start of the day that it states, or NaN.
        """
        self._has_logger |= bool(np.isfinite(logged).any())
        self._dated |= bool(dated.any())
        shown = self._running(logged if self._has_logger else of_day)
        if not np.isfinite(shown).any():
            return shown
        offsets = self._offsets(shown, of_day, date)
        times = shown + offsets
        return np.where(np.isfinite(of_day), nearest(of_day, times), times)

    def _running(self, stated: Floats) -> Floats:
        """Give each line the latest time stated, and count on past midnight if it has no date."""
        stated = np.r_[self._last, stated]
        given = np.isfinite(stated)
        if not self._dated:
            stated[given] = np.unwrap(stated[given], period=DAY_SECONDS)
        shown = stated[last_true(given)]
        self._last = shown[-1]
        return shown[1:]

    def _offsets(self, shown: Floats, of_day: Floats, date: Floats) -> Floats:
        """Return what to add to each time `shown`, judged minute by minute."""
        errors = date + of_day - shown
        if self._dated:
            rollovers = np.round(errors / _WEEK_ROLLOVER) * _WEEK_ROLLOVER
            errors -= np.where(np.abs(errors - rollovers) < 2 * DAY_SECONDS, rollovers, 0)
            if len(self._borrowed):
                since = np.searchsorted(self._borrowed[:, 0], shown, "right")
                return self._borrowed[np.maximum(since - 1, 0), 1]
        elif not self._is_set:
            self._find_the_day(shown[np.isfinite(shown)][0], errors[np.isfinite(errors)])
        timed = np.flatnonzero(np.isfinite(of_day + shown))
        timed = timed[self._is_new(of_day[timed], shown[timed])]
        minutes = np.split(timed, np.flatnonzero(np.diff(shown[timed] // 60)) + 1)
        offsets, known = np.full(len(shown), self.offset), np.zeros(len(shown), bool)
        for rows in minutes if len(timed) else []:
            found = errors[rows][np.isfinite(errors[rows])]
            found = found if len(found) else nearest(of_day[rows] - shown[rows], self.offset)
            self._correct(shown[rows[0]], _typical(found))
            minute = slice(0 if rows[0] == timed[0] else rows[0], rows[-1] + 1)
            offsets[minute], known[minute] = self.offset, True
        return offsets[last_true(known)]

    def _is_new(self, of_day: Floats, shown: Floats) -> Mask:
        """Whether each time of day is new. A receiver that has hung repeats its last one."""
        of_day, shown = np.r_[self._stated[0], of_day], np.r_[self._stated[1], shown]
        since = shown[last_true(np.r_[True, np.diff(of_day) != 0])]
        self._stated = of_day[-1], since[-1]
        return (shown - since <= _LATENCY)[1:]

    def _find_the_day(self, first: float, errors: Floats) -> None:
        if len(errors):
            self.offset = DAY_SECONDS * round(_typical(errors[:100]) / DAY_SECONDS)
        elif self._begins is None:
            raise NoDateError("No line gives a date. Add --date, with the day on which it begins.")
        else:
            self.offset, self.took_the_day = nearest(first, self._begins) - first, True
        self._is_set = True

    def _correct(self, shown: float, error: float) -> None:
        wrong = abs(error - self.offset) > _LATENCY
        self.offset = error if wrong else self.offset
        if self._dated and (wrong or not self.corrections):
            self.corrections.append((shown, self.offset))


def _typical(errors: Floats) -> float:
    """Return the upper quartile of a clock's `errors`, because lines come late and never early.

    It is one of the `errors`, since a mean of two dates is neither.
    """
    return float(np.sort(errors)[3 * len(errors) // 4])
