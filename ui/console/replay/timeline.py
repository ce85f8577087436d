"""The timeline of a log: its drift, advice, events, bookmarks and actions."""

import html
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QPointF, QRectF
from PySide6.QtGui import QHelpEvent, QImage
from PySide6.QtWidgets import QToolTip

from agent.watchkeeping.disclosure import Disclosure
from weather_data import clock

from ..drawing.pen import RIGHT, Box, Pen, faded
from ..models.replay import EventMarker, Replay
from . import lanes, marks
from .time_picture import AXIS, GUTTER, MOUSE_TOLERANCE, TimePicture

LANE = 14  # the height of each lane but that of the drift
_MOST_TIPS = 8


class Timeline(TimePicture):
    min_size = (600, 104)
    _images: tuple[object, QImage | None, QImage | None] = (None, None, None)

    def draw(self, pen: Pen, width: float, height: float) -> None:
        if not isinstance(self.console.session, Replay):
            return
        self.replay, self._width, colours = self.console.session, width - GUTTER - 8, pen.colours
        self.replay.view.columns = round(self._width * self._pixels)
        marked = self._marked_lanes()
        drift = (GUTTER, AXIS, self._width, height - AXIS - (1 + len(marked)) * (LANE + 2) - 8)
        boxes = {"Drift": drift} | {
            name: (GUTTER, AXIS + drift[3] + 2 + row * (LANE + 2), self._width, LANE)
            for row, name in enumerate(("Advice", *marked))
        }
        advice, body = boxes["Advice"], (GUTTER, AXIS, self._width, height - AXIS - 8)
        for name, box in boxes.items():
            pen.box(box, colours.section)
            top = box[1] + box[3] - LANE
            title = "Would be" if name == "Advice" and self.replay.caveat else name
            pen.text((10, top, GUTTER - 12, LANE), title, 11, colours.muted)
        self._axis(pen, body)
        self._overview(pen, height - 5)
        self._lanes(pen, drift, advice)
        pen.painter.setClipRect(QRectF(GUTTER, 0, self._width, height))
        for name, markers in marked.items():
            self._markers(pen, boxes[name], markers)
        self._shade(pen, body, self.replay.review.trained if self.replay.review else [])
        self._landmarks(pen, drift, advice)
        self._cursor(pen, body)

    def _overview(self, pen: Pen, top: float) -> None:
        """Draw a bar that shows where the view lies within the whole log."""
        view = self.replay.view
        scale = self._width / (view.whole[1] - view.whole[0])
        wide = max(8.0, view.width * scale)
        left = min((view.start - view.whole[0]) * scale, self._width - wide)
        pen.box((GUTTER, top, self._width, 3), pen.colours.divider, radius=1.5)
        pen.box((GUTTER + left, top, wide, 3), pen.colours.muted, radius=1.5)

    def _lanes(self, pen: Pen, drift: Box, advice: Box) -> None:
        replay, colours = self.replay, pen.colours
        view, envelope, circle = replay.view, replay.envelope, replay.circle
        review = replay.review if self.console.keeper.disclosure > Disclosure.NONE else None
        rows = [max(1, round(box[3] * self._pixels)) for box in (drift, advice)]
        top = lanes.drift_top(envelope, self.console.covered, circle) if envelope else 0.0
        extent = view.start, view.stop, view.columns, top, rows
        key = replay, replay.revision, extent, colours, review
        if key != self._images[0]:
            edges = np.linspace(view.start, view.stop, view.columns + 1)
            self._images = (
                key,
                lanes.drift_image(envelope, edges, top, circle, rows[0], colours)
                if envelope
                else None,
                lanes.advice_image(review, edges, rows[1], colours) if review else None,
            )
        for box, image in zip((drift, advice), self._images[1:], strict=True):
            if image is not None:
                pen.painter.drawImage(QRectF(*box), image)
        if envelope is not None:
            for metres in (circle, 2 * circle, top):
                y = drift[1] + drift[3] * (1 - float(lanes.drift_height(metres, top, circle)))
                pen.box((GUTTER, y - 0.5, self._width, 1), faded(colours.muted, 0.4))
                pen.text((0, y - 7, GUTTER - 4, 14), f"{metres:g} m", 10, colours.muted, RIGHT)

    def _marked_lanes(self) -> dict[str, list[EventMarker]]:
        """Return the markers in view for the events and, if a journal is open, for its actions."""
        replay, covered = self.replay, self.console.covered
        if self.console.past_hidden:
            return {"Events": []}
        events = {"Events": replay.events_in_view(int(self._width / 4), covered)}
        actions = [
            EventMarker(action.tick, action.tick, f"{action.event} {action.response_text}".strip())
            for action in replay.actions_in_view()
            if action.tick not in range(*covered)
        ]
        return events | ({"Actions": actions} if replay.actions else {})

    def _markers(self, pen: Pen, lane: Box, markers: list[EventMarker]) -> None:
        """Mark each start and length along the foot of `lane`, with the names above them."""
        colours, foot = pen.colours, lane[1] + LANE
        starts = [(self.place(marker.start), marker.title) for marker in markers]
        for marker, (left, _) in zip(markers, starts, strict=True):
            pen.box((left, foot - 1.5, self.place(marker.stop) - left, 1.5), colours.muted)
            pen.box((left - 1, foot - 3.5, 2, 4.5), colours.text)
        edges = GUTTER, GUTTER + self._width - 3
        for left, text in lanes.fit_names(starts, *edges, partial(pen.width, size=10)):
            pen.text((left + 3, lane[1] - 2, edges[1], LANE), text, 10, colours.neutral)

    def _places(self, ticks: ArrayLike) -> list[float]:
        """Return the x of those `ticks` that are in view, without any that would overlap."""
        view, ticks = self.replay.view, np.asarray(ticks)
        inside = ticks[(view.start <= ticks) & (ticks <= view.stop)]
        xs = GUTTER + (inside - view.start) * self._width / view.width
        return list(xs[np.unique(xs // 5, return_index=True)[1]].tolist())

    def _landmarks(self, pen: Pen, drift: Box, advice: Box) -> None:
        replay, console = self.replay, self.console
        if replay.review and console.outcome_shown and console.keeper.disclosure > Disclosure.NONE:
            for x in self._places(replay.review.misses):
                with pen.at(x, advice[1] + 5):
                    marks.miss(pen)
        for x in self._places([] if console.past_hidden else list(replay.bookmarks.notes)):
            with pen.at(x, drift[1] + 6):
                marks.bookmark(pen)

    def tip(self, point: QPointF) -> str:
        """Return the tooltip at `point` as HTML: the time, and all that happened then."""
        replay, slack = self.replay, QPointF(MOUSE_TOLERANCE * self.zoom, 0)
        first, last = self.tick_at(point - slack), self.tick_at(point + slack)
        lines = [f"{clock.to_text(int(self.tick_at(point)))} UTC"]
        if int(first) in range(*self.console.covered):
            return lines[0]
        if replay.review and self.console.keeper.disclosure > Disclosure.NONE:
            shares = replay.review.shares(np.array([0, 1]) + self.tick_at(point))
            lines += [f"Advice: {verdict.text}" for verdict, share in shares.items() if share > 0.5]
        if not self.console.past_hidden:
            lines += self._happenings(first, last)
        escaped = "<br>".join(html.escape(line) for line in lines[:_MOST_TIPS])
        return f'<p style="white-space: pre">{escaped}</p>'

    def _happenings(self, first: float, last: float) -> list[str]:
        """Name the events, bookmarks and actions between two ticks, up to the covered time."""
        replay, (covered, uncovered) = self.replay, self.console.covered
        if first < covered < uncovered:
            last = min(last, covered - 1)
        events = (e for e in replay.events if e.start <= last and first < e.stop)
        lines = [event.title for event in events]
        lines += [note for tick, note in replay.bookmarks.notes.items() if first <= tick <= last]
        lines += [f"{a.text} {a.response_text}" for a in replay.actions if first <= a.tick <= last]
        return lines

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), self.tip(QPointF(event.pos())), self)
            return True
        return super().event(event)
