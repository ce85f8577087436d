"""The position plot: the vessel and her track about the setpoint, with the watch circles."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from agent.drift import INNER_RING
from agent.watchkeeping import orders
from agent.watchkeeping.orders import Proposal
from agent.watchkeeping.readings import Readings
from agent.watchkeeping.units import bearing_text, distance_text, drift_text
from dpsim.log.channels import SensorState
from dpsim.scenario import HeadingChange, SetpointChange
from weather_data import clock

from ..drawing.outlook import RISK_BAND, draw_footprint, draw_legend, draw_risk_ring
from ..drawing.pen import RIGHT, Dashed, Pen, Point, faded, polar
from ..drawing.pictures import Instrument
from ..drawing.symbols import alert_sign, draw_forces, hull, placed, pointer, upward, watch_rings
from ..models.following import Following

# From the setpoint to the edge of the plot, at the usual watch circle. They grow with the circle.
RANGES_M = (12.5, *(step * 10.0**power for power in range(6) for step in (25, 50, 100)))
TRACE_TICKS = 5 * clock.MINUTE
_TRACE_PARTS = 5  # older parts are fainter
_COMPASS_BAND = 22  # A click within this many pixels of the plot's edge proposes a heading.
_APART = 1.0  # m from the position in use, beyond which a reference that is not sound is drawn


class _View(NamedTuple):
    """How the plot lies in the panel."""

    centre: Point
    radius: float  # design pixels
    reach: float  # m from the setpoint to the edge
    up: int  # the bearing at the top, in whole degrees


class PositionPlot(Instrument):
    title = "Position"
    min_size = (400, 300)
    needs = ("deviation",)

    def depends_on(self) -> object:
        console = self.console
        return console.readings, console.assistance.outlook, console.orders.draft

    def show_readings(self, pen: Pen, width: float, height: float, readings: Readings) -> None:
        console, assistance = self.console, self.console.assistance
        if readings.in_transit and isinstance(console.session, Following):
            pen.placeholder(width, height, "No setpoint yet: press F2")
            return
        up, outlook = upward(readings, console.preferences.head_up), assistance.outlook
        radius = min(width - 50, height) / 2 - 28 - RISK_BAND
        farthest = np.fmax.reduce(readings.motion("deviation")[-TRACE_TICKS:], initial=0)
        ranges = [each * console.session.circle / INNER_RING for each in RANGES_M]
        reach = next((each for each in ranges if farthest < 0.95 * each), ranges[-1])
        centre, scale = (width / 2, height / 2), radius / reach
        view = _View(centre, radius, reach, round(up))
        state = view, console.session.circle, console.keeper.limits, outlook, assistance.age
        self.draw_backdrop(pen, state, partial(self._backdrop_of, view, (width - 10, height - 6)))
        with pen.at(*centre):
            with pen.at(0, 0, -up):
                if not readings.put_back:
                    self._vessel(pen, readings, radius, scale)
                self._bearings(pen, readings, radius)
                self._draft(pen, readings, radius, scale)
            if readings.put_back:
                pen.box((-84, -22, 168, 44), pen.colours.invalid, pen.colours.alarm, 4)
                pen.label((0, 0), "OFF STATION", 20, bold=True)
            else:
                self._references(pen, readings, radius, scale, up)
        self._corners(pen, width, height, readings)
        outer = radius + RISK_BAND
        square = (centre[0] - outer, centre[1] - outer, 2 * outer, 2 * outer)
        self.on_click_propose(square, partial(self._pointed_at, view))

    def _backdrop_of(self, view: _View, corner: Point, pen: Pen) -> None:
        """Draw the compass, the rings, and the outlook with its legend in `corner`."""
        console, (centre, radius, reach, up) = self.console, view
        circle, alarm = console.session.circle, console.keeper.limits.deviation.alarm
        outlook, age = console.assistance.outlook, console.assistance.age
        with pen.at(*centre):
            self._compass(pen, radius, up)
            watch_rings(pen, circle, alarm if alarm and alarm <= reach else None, radius / reach)
            if reach > RANGES_M[0] * circle / INNER_RING:
                pen.label(polar(radius - 26, 110), distance_text(reach), 11, pen.colours.neutral)
        if outlook:
            with pen.at(*centre, -up):
                draw_risk_ring(pen, outlook, radius, bool(age))
                draw_footprint(pen, outlook, radius, radius / reach, bool(age))
            draw_legend(pen, outlook, corner, age)

    def _pointed_at(self, view: _View, readings: Readings) -> Proposal:
        """Propose the heading under the pointer if that is on the compass, or else the position."""
        right, above = self.pointer.x() - view.centre[0], view.centre[1] - self.pointer.y()
        pixels, bearing = math.hypot(right, above), math.degrees(math.atan2(right, above)) + view.up
        if pixels > view.radius - _COMPASS_BAND:
            return orders.turn(readings, bearing)
        east, south = polar(pixels * view.reach / view.radius, bearing)
        return orders.move(readings, -south, east)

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

    def _vessel(self, pen: Pen, readings: Readings, radius: float, scale: float) -> None:
        colours, vessel = pen.colours, readings.vessel
        place = partial(placed, radius=radius, scale=scale)
        track = np.array(readings.track(TRACE_TICKS)[::-1])
        trace = place(*track[:, np.isfinite(track).all(axis=0)])
        # The hull is a symbol: to scale it would be longer than the plot is wide.
        length = 0.62 * radius
        slimness = min(0.4, vessel.hull.beam / vessel.hull.length)
        outline = pointer(length) if vessel.unknown else hull(length, length * slimness)
        if not readings.lacks("heading"):
            with pen.at(*trace[-1], readings.now("heading")):
                edge = Dashed(colours.accent) if readings.dead_reckoning else colours.accent
                pen.path(outline, faded(colours.accent_faint, 0.45), edge, 1.6)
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

    def _references(
        self, pen: Pen, readings: Readings, radius: float, scale: float, up: float
    ) -> None:
        """Mark where each principle puts her, if it is in doubt and differs from the position."""
        sides: dict[str, list[str]] = {}
        for each in readings.references:
            doubted = each.state is not SensorState.SELECTED and each.apart > _APART
            if doubted and SensorState.SILENT not in each.state:
                bearing = math.degrees(math.atan2(each.east, each.north)) - up
                x, y = polar(min(math.hypot(each.east, each.north) * scale, radius), bearing)
                ink = pen.colours.neutral if each.deselected else pen.colours.warning_text
                pen.polygon(
                    [(x, y - 6), (x + 6, y), (x, y + 6), (x - 6, y)], pen.colours.panel, ink, 2
                )
                names = sides.setdefault(each.principle, [])
                pen.text((x + 10, y - 8 + 13 * len(names), 90, 16), each.name, 12, ink, bold=True)
                names.append(each.name)

    def _draft(self, pen: Pen, readings: Readings, radius: float, scale: float) -> None:
        """Show the heading or the setpoint that waits for confirmation."""
        line = Dashed(pen.colours.text)
        for order in self.console.orders.draft:
            if isinstance(order, HeadingChange) and order.heading is not None:
                pen.line((0, 0), polar(radius + RISK_BAND, order.heading), line, 1.3)
            elif isinstance(order, SetpointChange):
                north, east = np.array(orders.step_of(order, readings))
                (point,) = placed(east, north, radius, scale)
                pen.line((0, 0), point, line, 1.3)
                pen.circle(point, 6, None, pen.colours.text, 1.6)

    def _bearings(self, pen: Pen, readings: Readings, radius: float) -> None:
        """Mark the heading and its setpoint on the ring, and the weather outside it."""
        colours = pen.colours
        if not readings.lacks("heading_setpoint"):
            with pen.at(0, 0, readings.now("heading_setpoint")):
                pen.polygon([(0, -radius), (-5, -radius - 7), (5, -radius - 7)], None, colours.text)
        if not readings.lacks("heading"):
            with pen.at(0, 0, readings.now("heading")):
                pen.polygon([(0, -radius), (-4, 8 - radius), (4, 8 - radius)], colours.accent)
        draw_forces(pen, readings, radius + RISK_BAND - 2)

    def _corners(self, pen: Pen, width: float, height: float, readings: Readings) -> None:
        """Write the figures in the four corners, and the switch for north up or head up."""
        colours, console = pen.colours, self.console
        if doubt := _doubt(readings):
            pen.box((6, 0, 112, 49), colours.doubt, colours.caution, 4)
            pen.text((12, 1, 104, 16), doubt, 12, bold=True)
        else:
            pen.text((12, 0, 110, 16), "Off position", 12, colours.muted)
        pen.text((12, 14, 110, 36), drift_text(readings.deviation), 30, bold=True)
        growth = readings.growth("deviation")
        priority = console.keeper.limits.deviation.passed(readings.now("deviation"))
        if priority and not readings.in_transit:
            alert_sign(pen, (22, 80), 18, priority)
        if abs(growth) > 0.5 and not readings.put_back:
            with pen.at(18, 59, 0 if growth > 0 else 180):
                pen.polygon([(0, -4), (5, 4), (-5, 4)], colours.neutral)
            pen.text((28, 50, 70, 18), "growing" if growth > 0 else "closing", 12, colours.neutral)
        if readings.in_transit:
            pen.text((12, 71, 100, 18), "not on station", 12, colours.neutral)
        elif not (readings.on_station or readings.put_back):
            pen.text((36, 71, 100, 18), "OFF STATION", 12, colours.alarm, bold=True)
        right = width - 122
        pen.text((right, 0, 110, 16), "Heading", 12, colours.muted, RIGHT)
        if readings.lacks("heading"):
            pen.text((right, 14, 110, 36), "No data", 15, colours.muted, RIGHT)
        else:
            heading = bearing_text(readings.now("heading"))
            pen.text((right, 14, 110, 36), heading, 30, None, RIGHT, True)
        pen.text((right, 50, 110, 18), _heading_order(readings), 12, colours.neutral, RIGHT)
        if not readings.lacks("gain"):
            pen.text((12, height - 52, 110, 18), f"{readings.gain} gain", 12, colours.neutral)
        if readings.bridge.setpoint_moves[-1]:
            pen.text((12, height - 68, 110, 18), "setpoint moving", 12, colours.accent)
        head_up = console.preferences.head_up
        switch = partial(console.prefer, head_up=not head_up)
        box = (10, height - 32, 72, 24)
        self.draw_button(pen, box, "Head up" if head_up else "North up", switch)
        if console.truth:
            true = f"True {readings.truth['drift']:.1f} m"
            pen.text((12, height - 86, 110, 18), true, 13, colours.warning_text, bold=True)


def _doubt(readings: Readings) -> str:
    """Say why the position on show may be wrong, if there is a reason."""
    if readings.put_back:
        return ""
    if readings.fix_held:
        return "Last fix"
    if readings.dead_reckoning:
        return "Dead reckoning"
    disputed = any(SensorState.DISPUTED in each.state for each in readings.references)
    return "In conflict" if disputed else ""


def _heading_order(readings: Readings) -> str:
    if readings.weathervaning:
        return "weathervaning"
    if readings.turning:
        return f"turning to {bearing_text(readings.now('heading_planned'))}"
    if readings.lacks("heading_setpoint"):
        return ""
    return f"set {bearing_text(readings.now('heading_setpoint'))}"
