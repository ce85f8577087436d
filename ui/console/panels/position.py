"""The position plot: the vessel and her track about the setpoint, with the watch circles."""

import numpy as np

from agent.drift import INNER_RING
from agent.watchkeeping.briefing import bearing_text, deviation_text, distance_text
from agent.watchkeeping.readings import Readings
from weather_data import clock

from ..drawing.pen import CENTRE, RIGHT, Dashed, Pen, faded, polar
from ..drawing.pictures import Instrument
from ..drawing.symbols import alert_sign, draw_forces, hull, upward

# From the setpoint to the edge of the plot, at the usual watch circle. They grow with the circle.
RANGES_M = (12.5, *(step * 10.0**power for power in range(6) for step in (25, 50, 100)))
TRACE_TICKS = 5 * clock.MINUTE
_TRACE_PARTS = 5  # older parts are fainter


class PositionPlot(Instrument):
    title = "Position"
    min_size = (400, 300)
    needs = ("deviation",)

    def show_readings(self, pen: Pen, width: float, height: float, readings: Readings) -> None:
        up = upward(readings, self.console.preferences.head_up)
        radius = min(width - 60, height) / 2 - 30
        farthest = np.fmax.reduce(readings.motion("deviation")[-TRACE_TICKS:], initial=0)
        ranges = [each * self.console.session.circle / INNER_RING for each in RANGES_M]
        reach = next((each for each in ranges if farthest < 0.95 * each), ranges[-1])
        with pen.at(width / 2, height / 2 - 2):
            self._compass(pen, radius, up)
            self._rings(pen, radius, reach)
            with pen.at(0, 0, -up):
                if not readings.put_back:
                    self._vessel(pen, readings, radius, radius / reach)
                self._bearings(pen, readings, radius)
            if readings.put_back:
                pen.box((-84, -22, 168, 44), pen.colours.invalid, pen.colours.alarm, 4)
                pen.label((0, 0), "OFF STATION", 20, bold=True)
        self._corners(pen, width, height, readings)

    def _compass(self, pen: Pen, radius: float, up: float) -> None:
        colours = pen.colours
        pen.circle((0, 0), radius, colours.section, colours.frame, 1.2)
        for bearing in range(0, 360, 10):
            long, angle = bearing % 30 == 0, bearing - up
            inner = polar(radius - (7 if long else 4), angle)
            pen.line(inner, polar(radius, angle), colours.muted if long else colours.frame)
        for index, letter in enumerate("NESW"):
            ink = colours.text if index == 0 else colours.muted
            pen.label(polar(radius - 16, 90 * index - up), letter, 12, ink, index == 0)

    def _rings(self, pen: Pen, radius: float, reach: float) -> None:
        colours, circle = pen.colours, self.console.session.circle
        for metres, ink in ((circle, Dashed(colours.warning)), (2 * circle, colours.alarm)):
            size = metres * radius / reach
            pen.circle((0, 0), size, None, ink, 1.3)
            if size > 45:
                pen.label(polar(size + 13, 125), f"{metres:g} m", 11, colours.neutral)
        if reach > RANGES_M[0] * circle / INNER_RING:
            pen.label(polar(radius - 26, 125), distance_text(reach), 11, colours.neutral)
        pen.line((-9, 0), (9, 0), colours.neutral)
        pen.line((0, -9), (0, 9), colours.neutral)

    def _vessel(self, pen: Pen, readings: Readings, radius: float, scale: float) -> None:
        colours, vessel = pen.colours, readings.vessel

        def place(east: np.ndarray, north: np.ndarray) -> list[tuple[float, float]]:
            """Convert metres to pixels. A point outside the plot is drawn at its edge."""
            fit = np.minimum(scale, radius / np.maximum(np.hypot(east, north), 1e-6))
            return list(zip((east * fit).tolist(), (-north * fit).tolist(), strict=True))

        track = np.array(readings.track(TRACE_TICKS)[::-1])
        trace = place(*track[:, np.isfinite(track).all(axis=0)])
        # The hull is a symbol: to scale it would be longer than the plot is wide.
        length = 0.62 * radius
        outline = hull(length, length * min(0.4, vessel.hull.beam / vessel.hull.length))
        if not readings.lacks("heading"):
            with pen.at(*trace[-1], readings.now("heading")):
                pen.path(outline, faded(colours.accent_faint, 0.45), colours.accent, 1.6)
                pen.line((0, -length / 2), (0, -length / 2 - 12), colours.accent, 1.6)
        part = TRACE_TICKS // _TRACE_PARTS
        for age in reversed(range(_TRACE_PARTS)):
            end = max(0, len(trace) - age * part)
            ink = faded(colours.accent_soft, 0.9 * 0.62**age)
            # Thick lines are slow to draw, so one-pixel lines are laid side by side.
            for nudge in range(max(1, int(self.zoom))):
                with pen.at(nudge / self.zoom, 0):
                    pen.curve(trace[max(0, end - part - 1) : end], ink)
        pen.circle(trace[-1], 3.5, colours.text, colours.panel)
        if self.console.truth:
            truth = readings.truth
            (true_place,) = place(np.array([truth["east"]]), np.array([truth["north"]]))
            with pen.at(*true_place, truth["heading"]):
                pen.path(outline, None, Dashed(colours.warning_text), 1.4)
                pen.circle((0, 0), 4.5, None, colours.warning_text, 1.6)

    def _bearings(self, pen: Pen, readings: Readings, radius: float) -> None:
        """Mark the heading and its setpoint on the ring, and the weather outside it."""
        colours = pen.colours
        if not readings.lacks("heading_setpoint"):
            with pen.at(0, 0, readings.now("heading_setpoint")):
                pen.polygon([(0, -radius), (-5, -radius - 7), (5, -radius - 7)], None, colours.text)
        if not readings.lacks("heading"):
            with pen.at(0, 0, readings.now("heading")):
                pen.polygon([(0, -radius), (-4, 8 - radius), (4, 8 - radius)], colours.accent)
        draw_forces(pen, readings, radius)

    def _corners(self, pen: Pen, width: float, height: float, readings: Readings) -> None:
        """Write the figures in the four corners, and the switch for north up or head up."""
        colours, console = pen.colours, self.console
        deviation = readings.now("deviation")
        pen.text((12, 0, 110, 16), "Off position", 12, colours.muted)
        pen.text((12, 14, 110, 36), deviation_text(readings), 30, bold=True)
        growth = readings.growth("deviation")
        if priority := console.keeper.limits.deviation.passed(deviation):
            alert_sign(pen, (22, 80), 18, priority)
        if abs(growth) > 0.5 and not readings.put_back:
            with pen.at(18, 59, 0 if growth > 0 else 180):
                pen.polygon([(0, -4), (5, 4), (-5, 4)], colours.neutral)
            pen.text((28, 50, 70, 18), "growing" if growth > 0 else "closing", 12, colours.neutral)
        if not (readings.on_station or readings.put_back):
            pen.text((36, 71, 100, 18), "OFF STATION", 12, colours.alarm, bold=True)
        right = width - 122
        pen.text((right, 0, 110, 16), "Heading", 12, colours.muted, RIGHT)
        pen.text((right, 14, 110, 36), bearing_text(readings.now("heading")), 30, None, RIGHT, True)
        setpoint = f"set {bearing_text(readings.now('heading_setpoint'))}"
        pen.text((right, 50, 110, 18), setpoint, 12, colours.neutral, RIGHT)
        pen.text((right, height - 26, 110, 18), f"{readings.gain} gain", 12, colours.neutral, RIGHT)
        switch = (10, height - 32, 72, 24)
        pen.box(switch, colours.face, colours.frame, 4)
        pen.text(switch, "Head up" if console.preferences.head_up else "North up", 12, None, CENTRE)
        self.on_click(switch, lambda: console.prefer(head_up=not console.preferences.head_up))
        if console.truth:
            true = f"True {readings.truth['drift']:.1f} m"
            pen.text((right, height - 44, 110, 18), true, 13, colours.warning_text, RIGHT, True)
