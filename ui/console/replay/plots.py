"""The review's plots: channels on stacked axes, over the same time as the timeline below them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF
from PySide6.QtGui import QMouseEvent

from agent.replay.evidence import RISK
from agent.replay.traces import is_direction
from agent.watchkeeping.units import unit_suffix
from dpsim.log.source import GPS_DRIFT, Envelope
from weather_data import clock

from ..drawing.pen import RIGHT, Box, Dashed, Pen, faded
from ..models import plots
from ..models.review import ReviewPage
from . import lanes, scales
from .time_picture import AXIS, GUTTER, TimePicture

_GAP = 5  # design pixels between two axes
_LINE = 1.2  # the thickness of a trace
_LEGEND_ROW = 17
_LEAST_STEPS = 20  # An axis spans this many of a channel's stored steps, so rounding looks small.
_OVERLAID = 0.7  # the opacity of the traces that lie over another


class Axis(NamedTuple):
    """One of the stacked axes, and its channels as they are shown; None until they are read."""

    box: Box
    envelopes: dict[str, Envelope | None]


class ChannelPlots(TimePicture):
    """The plots, and on their right a read-out at the pointer, or else at the cursor."""

    min_size = (600, 104)
    _hovered: QPointF | None = None  # where the pointer rests on the plots, in screen pixels

    def depends_on(self) -> object:
        page = self.console.review
        return page and (self.console.revision, page.revision, page.plot_revision)

    def draw(self, pen: Pen, width: float, height: float) -> None:
        if (page := self.console.review) is None:
            return
        self.replay = replay = page.replay
        view = replay.view
        self._width = view.columns / self._pixels  # as wide as the timeline's lanes
        body = (GUTTER, AXIS, self._width, height - AXIS - 4)
        axes = list(self._axes(page, body))
        if not axes:
            pen.placeholder(width, height, "Choose some channels to plot")
            return
        extent = view.start, view.stop, view.columns, self.console.covered, replay.circle
        state = page, page.revision, page.plot_revision, self.console.settings_revision, extent
        self.draw_backdrop(pen, state, lambda own: self._traces(own, axes, body))
        self._read_out(pen, page, axes, width)
        pen.painter.setClipRect(QRectF(GUTTER, 0, self._width, height))
        self._shade(pen, body, [])
        if self._hovered is not None:
            pen.box((self._hovered.x() / self.zoom - 0.5, AXIS, 1, body[3]), pen.colours.muted)
        self._cursor(pen, body)

    def _axes(self, page: ReviewPage, body: Box) -> Iterator[Axis]:
        """Share the height out. An axis with three channels gets more, for their read-outs."""
        groups = plots.axes(self.replay.log, page.channels)
        weights = [max(2.5, len(names)) for names in groups]
        left, top, width, height = body
        for names, weight in zip(groups, weights, strict=True):
            tall = (height + _GAP) * weight / sum(weights)
            shown = {name: self._shown(name, page.plotted.envelopes.get(name)) for name in names}
            # On whole screen pixels, because an image that is stretched loses rows.
            y, high = (round(each * self._pixels) / self._pixels for each in (top, tall - _GAP))
            yield Axis((left, y, width, high), shown)
            top += tall

    def _shown(self, name: str, envelope: Envelope | None) -> Envelope | None:
        """Return `envelope` in the operator's unit, without the time that is covered."""
        if envelope is None:
            return None
        ticks, lows, highs = lanes.uncovered(envelope, self.console.covered)
        factor, _ = self._unit(name)
        return Envelope(ticks, lows * np.float32(factor), highs * np.float32(factor))

    def _unit(self, name: str) -> tuple[float, str]:
        """Return the factor from a channel's stored unit to the operator's, and the latter."""
        return self.console.preferences.speeds.shown(1.0, plots.unit(self.replay.log, name))

    def _traces(self, pen: Pen, axes: list[Axis], body: Box) -> None:
        view, colours = self.replay.view, pen.colours
        edges = np.linspace(view.start, view.stop, view.columns + 1)
        for axis in axes:
            pen.box(axis.box, colours.section, colours.divider)
        self._axis(pen, body)
        for box, envelopes in axes:
            scale, limit = self._scale(envelopes)
            rows, thickness = (max(1, round(each * self._pixels)) for each in (box[3], _LINE))
            for envelope, ink in zip(envelopes.values(), colours.traces, strict=False):
                if envelope is not None:
                    image = scales.trace_image(envelope, edges, scale, rows, thickness, ink)
                    pen.painter.drawImage(QRectF(*box), image)
                    pen.painter.setOpacity(_OVERLAID)
            pen.painter.setOpacity(1)
            self._label_axis(pen, box, scale, limit)

    def _scale(self, envelopes: dict[str, Envelope | None]) -> tuple[scales.Scale, float | None]:
        """Return the scale of an axis, and the limit that is dashed on it, if it has one."""
        replay, name = self.replay, next(iter(envelopes))
        if name == RISK:
            return scales.RISK_SCALE, 100 * replay.advisor.risk if replay.advisor else None
        read = [each for each in envelopes.values() if each is not None]
        least = _LEAST_STEPS * replay.log.arrays[name]["resolution"]
        if is_direction(replay.log, name):
            return scales.circular(read, least), None
        if name in ("drift", GPS_DRIFT):
            return scales.linear(read, least, [0, 1.1 * replay.circle]), replay.circle
        return scales.linear(read, least if self._unit(name)[1] else 1, []), None

    def _label_axis(self, pen: Pen, box: Box, scale: scales.Scale, limit: float | None) -> None:
        """Label the ends of an axis, and draw its limit or else its zero line."""
        (left, top, width, height), colours = box, pen.colours
        labels = {top + 5: scale.high, top + height - 5: scale.low}
        level = 360 * math.ceil(scale.low / 360) if scale.circular else limit or 0
        if scale.low < level < scale.high:
            y = top + height * (1 - float(scale.height(level)))
            ink = Dashed(colours.lane_warning) if limit else faded(colours.muted, 0.4)
            pen.line((left, y), (left + width, y), ink, 1 if limit else 0)
            if top + 16 < y < top + height - 16:
                labels[y] = level
        for y, value in labels.items():
            pen.text((0, y - 7, GUTTER - 4, 14), scale.label(value), 10, colours.muted, RIGHT)

    def _read_out(self, pen: Pen, page: ReviewPage, axes: list[Axis], width: float) -> None:
        """Name each channel in its colour, with its value, or its range under the pointer."""
        left, colours = GUTTER + self._width + 20, pen.colours
        wide, pointer = width - left - 10, self._hovered
        tick = self.replay.tick if pointer is None else int(self.tick_at(pointer))
        heading = (left, 0, wide, AXIS - 2)
        pen.text(heading, "Cursor" if pointer is None else "Pointer", 11, colours.muted)
        pen.text(
            heading, clock.to_text(tick) + ".5" * (tick % clock.SECOND), 11, colours.neutral, RIGHT
        )
        for (_, top, _, height), envelopes in axes:
            step = min(_LEGEND_ROW, (height + _GAP) / len(envelopes))
            size = 12 if step > 14 else 10
            top += (height - step * len(envelopes)) / 2
            for place, (name, envelope) in enumerate(envelopes.items()):
                low = high = self._unit(name)[0] * page.plotted.values.get(name, math.nan)
                if pointer is not None:
                    low, high = self._under(pointer, envelope)
                box = (left, top + place * step, wide, step)
                used = pen.text(box, self._reading(name, low, high), size, None, RIGHT, True)
                pen.box((left, box[1] + step / 2 - 1.5, 10, 3), colours.traces[place])
                words = plots.title(self.replay.log, name)
                pen.text((left + 16, box[1], wide - used - 22, step), words, size, colours.neutral)

    def _under(self, pointer: QPointF, envelope: Envelope | None) -> tuple[float, float]:
        """Return the least and the greatest value in the column of pixels under the pointer."""
        if envelope is None:
            return math.nan, math.nan
        edges = np.array([self.tick_at(pointer), self.tick_at(pointer + QPointF(1, 0))])
        lows, highs = lanes.column_extremes(envelope, edges)
        return lows.item(), highs.item()

    def _reading(self, name: str, low: float, high: float) -> str:
        log, (_, unit) = self.replay.log, self._unit(name)
        if math.isnan(low):
            return "--"
        if name == RISK and high < scales.RISK_SCALE.low:
            return f"under {scales.RISK_SCALE.low:g}%"
        step = 0.1 if name == RISK else log.arrays[name]["resolution"]
        decimals = min(max(0, math.ceil(-math.log10(step) - 1e-9)), 2 if unit != "kn" else 1)
        if is_direction(log, name):
            low, high = (0, 360) if high - low >= 360 else (low % 360, high % 360)
        figures = dict.fromkeys(f"{each:z.{decimals}f}" for each in (low, high))
        text = " to ".join(figures).replace("-", "\N{MINUS SIGN}")
        return text + unit_suffix(unit)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        inside = GUTTER <= event.position().x() / self.zoom < GUTTER + self._width
        self._hovered = event.position() if inside and self._drag is None else None
        self.update()
        super().mouseMoveEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.position().x() / self.zoom < GUTTER + self._width:
            super().mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.update()
