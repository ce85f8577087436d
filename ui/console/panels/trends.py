"""The last half hour of position, wind, waves and thrust, and of more on a large screen."""

import time

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from agent.bridge.limits import QUANTITIES
from agent.watchkeeping.readings import HISTORY, Readings
from weather_data import clock

from ..drawing.theme import Theme, font
from ..models.console import Console

# The lowest top of each trend's axis, in m, m/s, % and m.
TRENDS = {"deviation": 6.0, "wind": 10.0, "thrust": 50.0, "waves": 2.0}
EXTRA_TRENDS = {"heading_error": 4.0, "power": 50.0}  # in degrees and %; shown if there is room
_WIDTH_FOR_EXTRAS = 540  # design pixels
BIN_TICKS = 10 * clock.SECOND  # each point is the largest value in a bin of this length
_REDRAW_SECONDS = 0.25  # often enough while playing, for a half-hour trend


class Trend(pg.PlotItem):
    """The plot of one quantity, with its lowest operating limit as a dashed line."""

    def __init__(self, name: str, least_top: float) -> None:
        super().__init__(enableMenu=False)
        self.quantity, self.least_top = name, least_top
        self.hideButtons()
        self.setMouseEnabled(False, False)
        self.setXRange(-HISTORY / clock.MINUTE, 0, padding=0)
        self.setYRange(0, 1, padding=0)
        self.getAxis("left").setTicks([[]])
        self.getAxis("bottom").setTicks([[(-n, f"\N{MINUS SIGN}{n} min") for n in (10, 20)]])
        self.curve = pg.PlotCurveItem(fillLevel=0, antialias=True, connect="finite")
        self.limit = pg.InfiniteLine(-1, angle=0)
        self.caption = pg.TextItem(anchor=(0, 0))
        self.addItem(self.curve)
        self.addItem(self.limit)
        self.caption.setParentItem(self)

    def restyle(self, theme: Theme, timed: bool) -> None:
        """Apply the theme. `timed` says whether the time axis is labelled."""
        colours = theme.colours
        fill = pg.mkColor(colours.accent_soft)
        fill.setAlphaF(0.18)
        self.curve.setPen(colours.accent_soft, width=max(1, int(theme.scale)))
        self.curve.setBrush(fill)
        self.limit.setPen(pg.mkPen(colours.muted, style=Qt.PenStyle.DashLine))
        self.caption.setFont(font(theme.px(12)))
        self.caption.setColor(colours.neutral)
        self.caption.setPos(theme.px(26) - 4, -4)
        self.layout.setContentsMargins(0, theme.px(17), theme.px(8), 0)
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.setStyle(tickFont=font(theme.px(10)), tickLength=0, hideOverlappingLabels=False)
            axis.setPen(colours.frame)
            axis.setTextPen(colours.muted)
        self.getAxis("left").setWidth(theme.px(26))
        self.getAxis("bottom").setStyle(showValues=timed)
        self.getAxis("bottom").setHeight(theme.px(16 if timed else 6))

    def follow(self, console: Console, readings: Readings | None) -> None:
        title, unit = QUANTITIES[self.quantity]
        title += " error" * (self.quantity == "heading_error")
        if readings is None:
            self.curve.setData([], [])
            self.caption.setText(f"{title}: no data")
            return
        read = readings.motion if self.quantity == "deviation" else readings.series
        speeds, series = console.preferences.speeds, read(self.quantity)
        factor, shown_unit = speeds.shown(1.0, unit)
        # Bins are fixed in time, or the curve would shimmer as it scrolls.
        starts = np.arange((len(series) - 1 - readings.tick) % BIN_TICKS, len(series), BIN_TICKS)
        peaks = factor * np.fmax.reduceat(series, starts) if len(starts) else np.zeros(0)
        self.curve.setData((starts - len(series)) / clock.MINUTE, peaks)
        top = _round_up(max(factor * self.least_top, 0.999 * np.fmax.reduce(peaks, initial=0)))
        if top != self.viewRange()[1][1]:
            self.setYRange(0, top, padding=0)
            text = f"{top:g}" if top < 1000 else f"{top / 1000:g}k"  # Four digits would not fit.
            self.getAxis("left").setTicks([[(0, "0"), (top, text)]])
        limits = getattr(console.keeper.limits, self.quantity).thresholds().values()
        self.limit.setValue(factor * min(limits, default=-1))
        self.caption.setText(
            f"{title}: no data" if np.isnan(series).all() else f"{title}, {shown_unit}"
        )


def _round_up(value: float) -> float:
    """Round up to a number that suits the top of an axis."""
    decade = 10 ** np.floor(np.log10(value))
    return float(next(s * decade for s in (1, 1.5, 2, 3, 4, 5, 6, 8, 10) if s * decade >= value))


class TrendPanel(pg.GraphicsLayoutWidget):
    title = "Trends"

    def __init__(self, console: Console, theme: Theme) -> None:
        super().__init__()
        self.console, self.theme = console, theme
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.trends = [Trend(*each) for each in TRENDS.items()]
        for index, trend in enumerate(self.trends):
            self.addItem(trend, *divmod(index, 2))
        self.ci.setContentsMargins(2, 4, 2, 2)
        self.ci.setSpacing(0)
        self._style: object = None
        self._drawn: object = None
        self._drawn_at = 0.0
        console.changed.observe(self.refresh)

    def refresh(self) -> None:
        console, theme, now = self.console, self.theme, time.monotonic()
        roomy = self.width() >= theme.px(_WIDTH_FOR_EXTRAS)
        if (theme.colours, theme.scale, roomy) != self._style:
            self._style, self._drawn = (theme.colours, theme.scale, roomy), None
            self._show_extras(roomy)
            self.setBackground(theme.colours.panel)
            for trend in self.trends:
                trend.restyle(theme, timed=trend in self.ci.rows[1].values())
        state = console.readings, console.settings_revision
        too_soon = console.session.playing and now - self._drawn_at < _REDRAW_SECONDS
        if state != self._drawn and not too_soon:
            self._drawn, self._drawn_at = state, now
            for trend in self.trends:
                trend.follow(console, console.readings)

    def _show_extras(self, shown: bool) -> None:
        """Add or remove a third column."""
        if shown and len(self.trends) == len(TRENDS):
            for row, each in enumerate(EXTRA_TRENDS.items()):
                self.trends.append(Trend(*each))
                self.addItem(self.trends[-1], row, 2)
        while not shown and len(self.trends) > len(TRENDS):
            self.removeItem(self.trends.pop())
