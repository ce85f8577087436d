"""The timeline of a log: its drift, advice, events, bookmarks and actions."""

import html
import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QImage, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip

from agent.watchkeeping.disclosure import Disclosure
from weather_data import clock, spans

from ..drawing.pen import CENTRE, RIGHT, Box, Pen, faded
from ..drawing.pictures import Picture
from ..models.replay import Replay
from . import lanes, marks

GUTTER = 54  # the width for the lanes' names
AXIS = 18  # the height of the time axis
LANE = 14  # the height of the advice lane, and of the events lane


class TimelinePicture(Picture):
    """Draws the timeline. Its subclass `Timeline` adds the handling of the mouse."""

    min_size = (600, 104)
    replay: Replay
    _width = 1.0  # the width of the lanes, in design pixels
    _images: tuple[object, QImage | None, QImage | None] = (None, None, None)

    def place(self, tick: float) -> float:
        """Return the x of `tick` in design pixels, kept to just beyond the edges of the view."""
        view = self.replay.view
        return GUTTER + self._width * min(max((tick - view.start) / view.width, -0.01), 1.01)

    def tick_at(self, point: QPointF) -> float:
        """Return the tick under `point`, which is in screen pixels."""
        view = self.replay.view
        return view.start + (point.x() / self.zoom - GUTTER) / self._width * view.width

    def draw(self, pen: Pen, width: float, height: float) -> None:
        if not isinstance(self.console.session, Replay):
            return
        self.replay, self._width, colours = self.console.session, width - GUTTER - 8, pen.colours
        self.replay.view.columns = round(self._width * self.zoom * self.devicePixelRatio())
        drift = (GUTTER, AXIS, self._width, height - AXIS - 2 * LANE - 12)
        advice = (GUTTER, AXIS + drift[3] + 2, self._width, LANE)
        events = (GUTTER, advice[1] + LANE + 2, self._width, LANE)
        body = (GUTTER, AXIS, self._width, events[1] + LANE - AXIS)
        for box, name in ((drift, "Drift"), (advice, "Advice"), (events, "Events")):
            pen.box(box, colours.section)
            top = box[1] + box[3] - LANE
            pen.text((10, top, GUTTER - 12, LANE), name, 11, colours.muted)
        self._axis(pen, body)
        self._overview(pen, height - 5)
        self._lanes(pen, drift, advice)
        pen.painter.setClipRect(QRectF(GUTTER, 0, self._width, height))
        self._events(pen, events)
        self._shade(pen, body)
        self._landmarks(pen, drift, advice)
        self._cursor(pen, body)

    def _axis(self, pen: Pen, body: Box) -> None:
        view, colours = self.replay.view, pen.colours
        for tick, text in lanes.time_labels(view.start, view.stop, int(self._width / 85)).items():
            x = self.place(tick)
            pen.box((x - 0.5, AXIS - 3, 1, body[3] + 3), colours.divider)
            if x < GUTTER + self._width - 24:
                pen.label((x, AXIS / 2 - 1), text, 11, colours.neutral)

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
        pixels = self.zoom * self.devicePixelRatio()
        rows = [max(1, round(box[3] * pixels)) for box in (drift, advice)]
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

    def _shade(self, pen: Pen, body: Box) -> None:
        """Shade training time, time off station, gaps and the selection; cover the outcome."""
        replay, colours = self.replay, pen.colours
        view, log, (_, top, _, height) = replay.view, replay.log, body
        start, stop = int(view.start), int(view.stop) + 1
        trained = spans.clip(replay.review.trained if replay.review else [], start, stop)
        gaps = spans.between(log.spans, start, min(stop, log.stop))
        # A stretch under a pixel wide is left to its peak.
        pixel = view.width / view.columns
        put_back = [(a, b) for a, b in spans.clip(log.put_back, start, stop) if b - a >= pixel]
        stretches = [
            (trained, "the model was trained on this time", faded(colours.muted, 0.22)),
            (put_back, "off station", faded(colours.alarm, 0.18)),
            (gaps, "no data", QColor(colours.panel)),
            ([replay.selection] if replay.selection else [], "", faded(colours.accent, 0.25)),
        ]
        for row, (found, words, ink) in enumerate(stretches):  # Each has a row for its words.
            for first, last in found:
                left, wide = self.place(first), max(1.0, self.place(last) - self.place(first))
                pen.box((left, top, wide, height), ink)
                if words and pen.width(words, 11) + 16 < wide:
                    self._tag(pen, left + wide / 2, top + 1 + 17 * row, words)
        if not self.console.outcome_shown:
            left, right = map(self.place, self.console.covered)
            marks.cover(pen, (left, top, right - left, height))
            if right - left > 100:
                self._tag(pen, (left + right) / 2, top + height / 2 - 8, "outcome hidden")

    def _tag(self, pen: Pen, middle: float, top: float, words: str) -> None:
        wide = pen.width(words, 11) + 10
        box = (middle - wide / 2, top, wide, 15)
        pen.box(box, faded(pen.colours.panel, 0.85), radius=3)
        pen.text(box, words, 11, pen.colours.neutral, CENTRE)

    def _events(self, pen: Pen, lane: Box) -> None:
        """Mark each event's start and length, and name it where there is room."""
        replay, colours, top = self.replay, pen.colours, lane[1]
        flags = replay.events_in_view(int(self._width / 4), self.console.covered)
        lefts, edge, taken = [self.place(flag.start) for flag in flags], GUTTER + self._width, 0.0
        for flag, (left, following) in zip(flags, pairwise([*lefts, math.inf]), strict=True):
            pen.box((left, top + LANE - 2, self.place(flag.stop) - left, 2), colours.muted)
            pen.box((left - 0.75, top + 3, 1.5, LANE - 3), colours.neutral)
            wide = pen.width(flag.title, 10) + 8
            x = max(left, GUTTER) if left + wide < edge else left - wide
            if taken <= x and x + wide < following:
                pen.text((x + 4, top - 1, wide, LANE), flag.title, 10, colours.neutral)
                taken = x + wide
            taken = max(taken, left)

    def _places(self, ticks: ArrayLike) -> list[float]:
        """Return the x of those `ticks` that are in view, without any that would overlap."""
        view, ticks = self.replay.view, np.asarray(ticks)
        inside = ticks[(view.start <= ticks) & (ticks <= view.stop)]
        xs = GUTTER + (inside - view.start) * self._width / view.width
        return list(xs[np.unique(xs // 5, return_index=True)[1]].tolist())

    def _landmarks(self, pen: Pen, drift: Box, advice: Box) -> None:
        replay, console, colours = self.replay, self.console, pen.colours
        if replay.review and console.outcome_shown and console.keeper.disclosure > Disclosure.NONE:
            for x in self._places(replay.review.misses):
                with pen.at(x, advice[1] + 5):
                    marks.miss(pen)
        for x in self._places(list(replay.bookmarks.notes)):
            with pen.at(x, drift[1] + 6):
                marks.bookmark(pen)
        labelled = 0.0
        for action in replay.actions_in_view():
            if action.tick in range(*console.covered):
                continue
            x = self.place(action.tick)
            pen.circle((x, drift[1] + 7), 3.5, colours.text, colours.panel)
            words = f"{action.event} {action.response_text}".strip()
            wide = pen.width(words, 11) + 10
            if x > labelled:
                self._tag(pen, x + 5 + wide / 2, drift[1], words)
                labelled = x + wide + 10

    def _cursor(self, pen: Pen, body: Box) -> None:
        replay, colours = self.replay, pen.colours
        x = self.place(replay.tick if replay.seeking else replay.frame.tick)
        pen.box((x - 1, AXIS - 2, 2, body[3] + 2), colours.text)
        pen.polygon([(x - 5, AXIS - 7), (x + 5, AXIS - 7), (x, AXIS)], colours.text, colours.panel)


_NOTCH = 120  # one step of a mouse wheel, in Qt's units
_ZOOM_A_NOTCH = 1.6
_MOUSE_TOLERANCE = 4  # design pixels by which a click may miss, or move before it is a drag
_MOST_TIPS = 8


class Timeline(TimelinePicture):
    """The timeline, worked with the mouse.

    A click goes to that time, dragging pans and the wheel zooms. Dragging the cursor or the axis
    scrubs, and dragging with Shift or the right button selects.
    """

    _drag: Callable[[QPointF], None] | None = None
    _pressed = QPointF()
    _moved = False

    def wheelEvent(self, event: QWheelEvent) -> None:
        view, notches = self.replay.view, event.angleDelta() / _NOTCH
        factor = _ZOOM_A_NOTCH ** (-event.angleDelta().y() / _NOTCH)
        view.zoom(factor, self.tick_at(event.position()))
        view.show(view.start - 0.1 * view.width * notches.x(), view.width)
        self.console.poll()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        replay, point = self.replay, event.position()
        view, anchor = replay.view, self.tick_at(point)
        self._pressed, self._moved = point, False
        on_cursor = abs(point.x() / self.zoom - self.place(replay.tick)) <= _MOUSE_TOLERANCE
        if self._selects(event):
            self._drag = lambda to: replay.select(round(anchor), round(self.tick_at(to)))
        elif on_cursor or point.y() / self.zoom < AXIS:
            self._drag = lambda to: replay.seek(self._within_view(to))
        else:
            self._drag = lambda to: view.show(view.start + anchor - self.tick_at(to), view.width)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag is None:
            return
        distance = (event.position() - self._pressed).manhattanLength()
        self._moved |= distance > _MOUSE_TOLERANCE * self.zoom
        if self._moved:
            self._drag(event.position())
            self.console.poll()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drag and not self._moved:
            if self._selects(event):
                self.replay.select(0, 0)
            else:
                self.replay.seek(self._within_view(event.position()))
        self._drag = None

    def _selects(self, event: QMouseEvent) -> bool:
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        return bool(shifted) or event.button() == Qt.MouseButton.RightButton

    def _within_view(self, point: QPointF) -> int:
        view = self.replay.view
        return int(min(max(self.tick_at(point), view.start + 0.999), view.stop - 0.001))

    def tip(self, point: QPointF) -> str:
        """Return the tooltip at `point` as HTML: the time, and all that happened then."""
        replay, slack = self.replay, QPointF(_MOUSE_TOLERANCE * self.zoom, 0)
        first, last = self.tick_at(point - slack), self.tick_at(point + slack)
        lines = [f"{clock.to_text(int(self.tick_at(point)))} UTC"]
        if int(first) in range(*self.console.covered):
            return lines[0]
        if replay.review and self.console.keeper.disclosure > Disclosure.NONE:
            shares = replay.review.shares(np.array([0, 1]) + self.tick_at(point))
            lines += [f"Advice: {verdict.text}" for verdict, share in shares.items() if share > 0.5]
        events = (e for e in replay.events if e.start <= last and first < e.stop)
        lines += [event.title for event in events]
        lines += [note for tick, note in replay.bookmarks.notes.items() if first <= tick <= last]
        lines += [f"{a.text} {a.response_text}" for a in replay.actions if first <= a.tick <= last]
        escaped = "<br>".join(html.escape(line) for line in lines[:_MOST_TIPS])
        return f'<p style="white-space: pre">{escaped}</p>'

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), self.tip(QPointF(event.pos())), self)
            return True
        return super().event(event)
