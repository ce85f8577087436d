"""The timeline of a log: its drift, advice, events, bookmarks and actions."""

import html
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QImage, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip

from agent.watchkeeping.disclosure import Disclosure
from weather_data import clock, spans

from ..drawing.pen import CENTRE, RIGHT, Box, Pen, faded
from ..drawing.pictures import Picture
from ..models.replay import EventMarker, Replay
from . import lanes, marks

GUTTER = 54  # the width for the lanes' names
AXIS = 18  # the height of the time axis
LANE = 14  # the height of each lane but that of the drift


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
        covered = [] if self.console.outcome_shown else [self.console.covered]
        stretches = [
            (trained, "the model was trained on this time", faded(colours.muted, 0.22)),
            (put_back, "off station", faded(colours.alarm, 0.18)),
            (gaps, "no data", QColor(colours.panel)),
            ([replay.selection] if replay.selection else [], "", faded(colours.accent, 0.25)),
        ]
        for row, (found, words, ink) in enumerate(stretches):  # Each has a row for its words.
            for first, last in spans.as_list(spans.subtract(found, covered)):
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

    def _marked_lanes(self) -> dict[str, list[EventMarker]]:
        """Return the markers in view for the events and, if a journal is open, for its actions."""
        replay, covered = self.replay, self.console.covered
        if self.console.secrets_kept:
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
        for x in self._places([] if console.secrets_kept else list(replay.bookmarks.notes)):
            with pen.at(x, drift[1] + 6):
                marks.bookmark(pen)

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
        if not self.console.secrets_kept:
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
