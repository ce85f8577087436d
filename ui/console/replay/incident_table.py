"""The review's list: incidents, days or weeks. A click sorts by a heading, or goes to a row."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from agent.replay.incidents import Incident
from agent.watchkeeping.units import drift_text, duration_text
from agent.watchkeeping.wording import event_title
from weather_data import clock

from ..drawing.pen import LEFT, RIGHT, Pen
from ..drawing.pictures import Listing
from ..models.review import DAYS, WEEKS, ReviewPage, Row, is_nan

_HEADING = 20  # design pixels
_GAP = 16
_NO_FIGURE = "\N{EN DASH}"


class Column(NamedTuple):
    """A column that shows one `field` of each row. A `figure` is aligned right.

    A `width` of 0 takes all the room that is left.
    """

    title: str
    field: str
    width: int
    text: Callable[[Any], str]
    figure: bool = True


def _minutes(count: float) -> str:
    return duration_text(int(count) * clock.MINUTE) if count else "none"


def _lasted(ticks: int) -> str:
    whole = clock.MINUTE if ticks >= clock.MINUTE else 1
    return duration_text(ticks - ticks % whole)


def _incident_columns(wind: Callable[[float], str]) -> list[Column]:
    return [
        Column("Time, UTC", "tick", 104, lambda tick: clock.to_text(tick)[:16], False),
        Column("Kind", "kind", 80, str.capitalize, False),
        Column("Drift", "drift", 56, drift_text),
        Column("Lasted", "duration", 72, _lasted),
        Column("Warning", "warning", 72, _minutes),
        Column("Wind", "wind", 56, wind),
        Column("Waves", "waves", 56, drift_text),
        Column("Likely cause", "cause", 0, str, False),
    ]


def _period_columns(title: str, wind: Callable[[float], str]) -> list[Column]:
    return [
        Column(title, "tick", 104, lambda tick: clock.to_text(tick)[:10], False),
        Column("Largest drift", "drift", 90, drift_text),
        Column("Time outside", "outside", 90, _minutes),
        Column("Excursions", "excursions", 90, str),
        Column("Wrong advice", "wrong_advices", 90, str),
        Column("Recalls", "recalls", 90, str),
        Column("Sensor faults", "sensor_faults", 90, str),
        Column("Time freed", "freed", 90, "{:.0%}".format),
        Column("Highest gust", "wind", 90, wind),
        Column("Highest waves", "waves", 100, drift_text),
    ]


class IncidentTable(Listing):
    min_size = (1100, 62)
    ROW = 20
    ROWS_A_NOTCH = 3
    _seen: tuple[object, object] = (None, None)  # the last list that was drawn, and its chosen row

    def depends_on(self) -> object:
        page = self.console.review
        return page and (page, page.revision, page.replay.surveying)

    def draw(self, pen: Pen, width: float, height: float) -> None:
        if (page := self.console.review) is None:
            return
        if page.withheld or not page.rows:
            pen.placeholder(width, height, self._why_empty(page))
            return
        wind, colours = self.console.preferences.speeds.text, pen.colours
        period = {DAYS: "Day, UTC", WEEKS: "Week from"}.get(page.listing)
        columns = _period_columns(period, wind) if period else _incident_columns(wind)
        lefts = [12.0]
        for column in columns:
            lefts.append(lefts[-1] + (column.width or width - lefts[-1] - 20) + _GAP)
        places = [(left, right - left - _GAP) for left, right in pairwise(lefts)]
        self._headings(pen, page, columns, places)
        pen.line((8, _HEADING), (width - 8, _HEADING), colours.divider)
        body = (12, _HEADING + 1, width - 26, height - _HEADING - 1)
        self._scroll(page, int(body[3] / self.ROW))
        for box, row in self.rows(pen, body, page.rows):
            if _same(row, page.chosen):
                pen.box((6, box[1], box[2] + 8, box[3]), colours.accent_faint, radius=3)
            for column, (left, wide) in zip(columns, places, strict=True):
                ink = colours.accent if column.field == "tick" else None
                align = RIGHT if column.figure else LEFT
                pen.text((left, box[1], wide, box[3]), _cell(row, column), 12, ink, align)
            self.on_click(box, partial(page.go_to, row))

    def _why_empty(self, page: ReviewPage) -> str:
        if reason := page.withheld or page.failure:
            return reason
        if page.replay.surveying or (page.replay.surveyed and page.found is None):
            return "Working out the advice..."
        return (
            "This log has no incidents of this kind"
            if page.found
            else "There is no list, because the advisor did not start"
        )

    def _headings(
        self, pen: Pen, page: ReviewPage, columns: list[Column], places: list[tuple[float, float]]
    ) -> None:
        field, downwards = page.order
        for column, (left, wide) in zip(columns, places, strict=True):
            box = (left, 0, wide, _HEADING)
            ink = pen.colours.text if column.field == field else pen.colours.muted
            used = pen.text(box, column.title, 11, ink, RIGHT if column.figure else LEFT, True)
            if column.field == field:
                x = left + (wide if column.figure else used) + 7
                with pen.at(x, _HEADING / 2, 0 if downwards else 180):
                    pen.polygon([(-3.5, -2), (3.5, -2), (0, 3)], ink)
            self.on_click((left - 4, 0, wide + _GAP, _HEADING), partial(page.sort_by, column.field))

    def _scroll(self, page: ReviewPage, room: int) -> None:
        """Begin a new list at its top, and bring a newly chosen row into view."""
        listed, chosen = self._seen
        self._seen = (page, page.listing, page.order), page.chosen
        if listed != self._seen[0]:
            self.first = 0
        elif chosen is not page.chosen:
            place = next((n for n, row in enumerate(page.rows) if _same(row, page.chosen)), None)
            if place is not None and not self.first <= place < self.first + room:
                self.first = place - room // 2


def _same(row: Row, other: Row | None) -> bool:
    """Whether two rows are the same, though one may be from before the list was renewed."""
    return other is not None and row[:2] == other[:2]


def _cell(row: Row, column: Column) -> str:
    value = getattr(row, column.field)
    if is_nan(value):
        return _NO_FIGURE
    if column.field == "cause" and isinstance(row, Incident) and row.events:
        return f"{value} Scenario: {', '.join(map(event_title, row.events))}."
    return column.text(value)
