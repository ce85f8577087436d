"""Each thruster's order against its feedback, and the power that they draw."""

import math

from agent.bridge.findings import Finding
from agent.watchkeeping.briefing import bearing_text
from agent.watchkeeping.health import priority_of, thruster_health
from agent.watchkeeping.readings import Readings, ThrusterReading

from ..drawing.pen import CENTRE, RIGHT, Pen, polar
from ..drawing.pictures import Instrument
from ..drawing.symbols import alert_sign

CELL = (100, 138)  # the width and height for one thruster
RADIUS = 34


class ThrusterPanel(Instrument):
    title = "Thrusters"
    min_size = (400, 168)

    def show_readings(self, pen: Pen, width: float, height: float, readings: Readings) -> None:
        thrusters, room = readings.thrusters, height - 30

        def zoom_with(rows: int) -> float:
            return min(
                (width - 12) / math.ceil(len(thrusters) / rows) / CELL[0], room / rows / CELL[1]
            )

        health = thruster_health(readings)
        rows = max((1, 2, 3), key=zoom_with)
        columns = math.ceil(len(thrusters) / rows)
        for index, thruster in enumerate(thrusters):
            x = 6 + (index % columns + 0.5) * (width - 12) / columns
            with pen.at(x, (index // columns + 0.5) * room / rows, zoom=min(1.3, zoom_with(rows))):
                self._thruster(pen, thruster, health[thruster.name])
        if not readings.lacks("power"):
            self._power(pen, width, height - 26, readings)

    def _load_colour(self, pen: Pen, name: str, share: float) -> str:
        priority = getattr(self.console.keeper.limits, name).passed(abs(share))
        return pen.colours.of(priority)[0] if priority else pen.colours.accent_soft

    def _thruster(self, pen: Pen, thruster: ThrusterReading, trouble: Finding | None) -> None:
        colours = pen.colours
        pen.text((-48, -69, 96, 16), thruster.name, 12, colours.neutral, CENTRE)
        if math.isnan(thruster.order + thruster.feedback + thruster.angle_order + thruster.angle):
            pen.text((-49, -20, 98, 22), "No data", 15, colours.muted, CENTRE)
            return
        with pen.at(0, -10):
            if thruster.azimuth:
                pen.circle((0, 0), RADIUS, None, colours.frame, 1.2)
                for bearing in range(0, 360, 45):
                    pen.line(polar(RADIUS - 3, bearing), polar(RADIUS, bearing), colours.muted)
                with pen.at(0, 0, thruster.angle_order):
                    pen.polygon([(0, -RADIUS), (-4, -RADIUS - 7), (4, -RADIUS - 7)], colours.text)
            with pen.at(0, 0, thruster.angle):
                self._bar(pen, thruster, RADIUS - 5 if thruster.azimuth else RADIUS + 6)
        if trouble:
            alert_sign(pen, (38, -42), 17, priority_of(trouble))
        ink = colours.warning_text if trouble else colours.text
        actual, ordered = f"{abs(thruster.feedback):.0f}%", f"order {abs(thruster.order):.0f}%"
        if thruster.azimuth:
            actual += f" {bearing_text(thruster.angle)}"
            ordered += f" {bearing_text(thruster.angle_order)}"
        else:
            actual += _side(thruster.feedback)
            ordered += _side(thruster.order)
        pen.text((-49, 31, 98, 22), "Stopped" if thruster.lost else actual, 17, ink, CENTRE, True)
        pen.text((-49, 52, 98, 16), ordered, 11, colours.muted, CENTRE)

    def _bar(self, pen: Pen, thruster: ThrusterReading, half: float) -> None:
        """Draw the feedback as a bar in the direction of thrust, and mark the order."""
        colours = pen.colours
        if thruster.azimuth:
            outline = [(0, -half - 4), (7, -half + 2), (7, half), (-7, half), (-7, -half + 2)]
            pen.polygon(outline, colours.face, colours.frame)
        else:
            pen.box((-8, -half, 16, 2 * half), colours.face, colours.frame, 3)
        if thruster.lost:
            return
        actual, ordered = (
            -half * max(-1, min(1, share / 100)) for share in (thruster.feedback, thruster.order)
        )
        pen.box((-6, 0, 12, actual), self._load_colour(pen, "thrust", thruster.feedback))
        pen.line((-8, 0), (8, 0), colours.text, 1.2)
        pen.polygon([(-8, ordered), (-15, ordered - 4), (-15, ordered + 4)], colours.text)

    def _power(self, pen: Pen, width: float, top: float, readings: Readings) -> None:
        colours = pen.colours
        power, available = float(readings.bridge["power"][-1]), readings.now("power_limit")
        share, track = 100 * power / max(available, 1.0), width - 200
        pen.text((12, top, 46, 20), "Power", 12, colours.neutral)
        pen.box((58, top + 6, track, 8), colours.divider, radius=2)
        used = (58, top + 6, track * min(share, 100) / 100, 8)
        pen.box(used, self._load_colour(pen, "power", share), radius=2)
        for limit in self.console.keeper.limits.power.thresholds().values():
            x = 58 + track * min(limit, 100) / 100
            pen.line((x, top + 3), (x, top + 17), colours.muted)
        text = f"{power:,.0f} of {available:,.0f} kW"
        pen.text((width - 136, top, 124, 20), text, 14, None, RIGHT, True)


def _side(share: float) -> str:
    return "" if abs(share) < 0.5 else " stbd" if share > 0 else " port"
