"""The thrusters on a plan of the hull, each one's order against its feedback, and their power."""

import math
from functools import partial

from agent.bridge.findings import Finding
from agent.watchkeeping import orders
from agent.watchkeeping.health import priority_of, thruster_health
from agent.watchkeeping.readings import Readings, ThrusterReading
from agent.watchkeeping.units import bearing_text

from ..drawing.hull_plan import hull_plan
from ..drawing.pen import RIGHT, Box, Dashed, Pen
from ..drawing.pictures import Instrument
from ..drawing.symbols import alert_sign, hull

_PLAN_WIDTH = 96
_NUMBERS_WIDTH = 30  # to the left of the plan
_SYMBOL = 50  # A symbol is drawn this wide, and then zoomed.
_ROW_HEIGHTS = 18, 40  # The text shrinks in a lower row than the first, and no row is higher.


class ThrusterPanel(Instrument):
    title = "Thrusters"
    min_size = (400, 150)
    needs_vessel = True

    def show_readings(self, pen: Pen, width: float, height: float, readings: Readings) -> None:
        colours, vessel, health = pen.colours, readings.vessel, thruster_health(readings)
        positions = [(t.x / vessel.hull.length, t.y / vessel.hull.beam) for t in vessel.thrusters]
        length = min(height - 8, 3 * _PLAN_WIDTH)
        plan = hull_plan(positions, length, _PLAN_WIDTH)
        x, y = _NUMBERS_WIDTH + _PLAN_WIDTH / 2, height / 2 - 2
        with pen.at(x, y):
            pen.path(hull(length, plan.breadth + 6), colours.section, colours.frame, 1.2)
        for row in plan.rows:
            numbers = " ".join(str(index + 1) for index in row)
            box = (1, y + plan.places[row[0]][1] - 8, x - plan.breadth / 2 - 7, 16)
            pen.text(box, numbers, min(11, int(plan.symbol)), colours.muted, RIGHT)

        left = _NUMBERS_WIDTH + _PLAN_WIDTH + 12
        room, listed = width - left - 12, [index for row in plan.rows for index in row]
        tall = min((height - 42) / max(len(listed), 1), _ROW_HEIGHTS[1])
        self._cells(pen, (left, -2, room, 16), ("", "Feedback", "Order"), 11, colours.muted)
        for place, index in enumerate(listed):
            thruster, (across, along) = readings.thrusters[index], plan.places[index]
            with pen.at(x + across, y + along, zoom=plan.symbol / _SYMBOL):
                self._symbol(pen, thruster, health[thruster.name])
            line = (left, 14 + place * tall, room, tall)
            self._line(pen, line, index + 1, thruster, health[thruster.name])
            half = plan.symbol / 2
            for target in line, (x + across - half, y + along - half, plan.symbol, plan.symbol):
                switch = partial(orders.switch_thrusters, thrusters=[thruster])
                self.on_click_propose(target, switch)
        if "power" in readings.bridge:
            self._power(pen, (left, height - 25, room, 20), readings)

    def _load_colour(self, pen: Pen, name: str, share: float) -> str:
        priority = getattr(self.console.keeper.limits, name).passed(abs(share))
        return pen.colours.of(priority)[0] if priority else pen.colours.accent_soft

    def _line(
        self, pen: Pen, box: Box, number: int, thruster: ThrusterReading, fault: Finding | None
    ) -> None:
        """Write a thruster's name, feedback and order."""
        left, top, width, height = box
        colours = pen.colours
        actual = _thrust(thruster, thruster.feedback, thruster.angle)
        ordered = _thrust(thruster, thruster.order, thruster.angle_order)
        if thruster.lost:
            actual, ordered = "Stopped", "by order" if thruster.stopped_by_order else ""
        pen.line((left, top), (left + width, top), colours.divider)
        size = 13 if height >= _ROW_HEIGHTS[0] else max(8, int(13 * height / _ROW_HEIGHTS[0]) + 1)
        ink = colours.warning_text if fault else colours.muted if thruster.lost else colours.text
        self._cells(pen, box, (f"{number}  {thruster.name}", actual, ordered), size, ink, True)

    def _cells(
        self, pen: Pen, box: Box, texts: tuple[str, ...], size: int, ink: str, bold: bool = False
    ) -> None:
        left, top, width, height = box
        name, actual, ordered = texts
        pen.text((left, top, 0.46 * width, height), name, size, ink)
        middle = (left + 0.47 * width, top, 0.28 * width, height)
        pen.text(middle, actual, size + bold, ink, RIGHT, bold)
        last = (left + 0.77 * width, top, 0.23 * width, height)
        pen.text(last, ordered, size - bold, pen.colours.muted, RIGHT)

    def _symbol(self, pen: Pen, thruster: ThrusterReading, fault: Finding | None) -> None:
        """Draw the feedback as a bar in the direction of thrust, and the order as a triangle."""
        colours, half = pen.colours, 0.44 * _SYMBOL
        reported = not math.isnan(thruster.feedback + thruster.angle)
        idle = thruster.lost or not reported
        face, edge = (None, Dashed(colours.muted)) if idle else (colours.face, colours.muted)
        edge = colours.of(priority_of(fault))[0] if fault else edge
        if thruster.azimuth:
            pen.circle((0, 0), half, face, edge, 1.3)
        else:
            pen.box((-half, -8, 2 * half, 16), face, edge, 3)
        actual, ordered = (
            -half * max(-1, min(1, share / 100)) for share in (thruster.feedback, thruster.order)
        )
        if not idle:
            with pen.at(0, 0, thruster.angle):
                if thruster.azimuth:
                    pen.line((0, 0), (0, -half), colours.muted, 1.3)
                pen.box((-4.5, 0, 9, actual), self._load_colour(pen, "thrust", thruster.feedback))
                pen.line((-7, 0), (7, 0), colours.text, 1.3)
        if not (thruster.lost or math.isnan(thruster.order + thruster.angle_order)):
            with pen.at(0, 0, thruster.angle_order):
                pen.polygon([(-7, ordered), (-15, ordered - 4), (-15, ordered + 4)], colours.text)
        if fault:
            alert_sign(pen, (0.7 * half, -0.7 * half), 20, priority_of(fault))

    def _power(self, pen: Pen, box: Box, readings: Readings) -> None:
        left, top, width, height = box
        colours = pen.colours
        power, available = float(readings.bridge["power"][-1]), readings.now("power_limit")
        share, start, track = 100 * power / max(available, 1.0), left + 42, width - 160
        pen.text((left, top, 42, height), "Power", 12, colours.neutral)
        if math.isnan(share):
            text = "No data" if math.isnan(power) else f"{power:,.0f} kW"
            pen.text(box, text, 13, None, RIGHT, True)
            return
        pen.box((start, top + 6, track, 8), colours.divider, radius=2)
        used = (start, top + 6, track * min(share, 100) / 100, 8)
        pen.box(used, self._load_colour(pen, "power", share), radius=2)
        for limit in self.console.keeper.limits.power.thresholds().values():
            x = start + track * min(limit, 100) / 100
            pen.line((x, top + 3), (x, top + 17), colours.muted)
        text = f"{power:,.0f} of {available:,.0f} kW"
        pen.text((left + width - 114, top, 114, height), text, 13, None, RIGHT, True)


def _thrust(thruster: ThrusterReading, share: float, angle: float) -> str:
    if math.isnan(share):
        return "No data"
    if thruster.azimuth:
        return f"{abs(share):.0f}% {bearing_text(angle)}"
    return f"{abs(share):.0f}%" + ("" if abs(share) < 0.5 else " stbd" if share > 0 else " port")
