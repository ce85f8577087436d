"""The capability plot: the wind that the vessel can hold from each side, and the wind now."""

import math

from agent.watchkeeping.readings import Readings
from agent.watchkeeping.units import SpeedUnit

from ..drawing.pen import RIGHT, Dashed, Pen, faded, polar
from ..drawing.pictures import Instrument
from ..drawing.symbols import draw_forces, hull


class CapabilityPlot(Instrument):
    title = "Capability"
    min_size = (400, 300)
    needs = ("heading", "wind", "wind_from")
    needs_vessel = True

    def depends_on(self) -> object:
        return self.isVisible() and self.console.revision

    def show_readings(self, pen: Pen, width: float, height: float, readings: Readings) -> None:
        colours, preferences = pen.colours, self.console.preferences
        lost = tuple(index for index, each in enumerate(readings.thrusters) if each.lost)
        envelopes = self.console.session.capability(lost)
        if envelopes is None:
            pen.placeholder(width, height, "Working out the capability...")
            return
        present, worst = envelopes
        factor, unit = preferences.speeds.shown(1.0)
        heading, wind = readings.now("heading"), readings.now("wind")
        step = 20 if preferences.speeds is SpeedUnit.KNOTS else 10
        top = step * math.ceil(factor * max(wind, present.wind_speed().max(), 1) / step)
        radius = min(width - 60, height) / 2 - 30
        scale, up = radius * factor / top, heading if preferences.head_up else 0.0
        with pen.at(width / 2, height / 2 - 2):
            pen.circle((0, 0), radius, colours.section, colours.frame, 1.2)
            for bearing in range(0, 360, 30):
                pen.line((0, 0), polar(radius, bearing - up), colours.divider)
            for speed in range(step, top, step):
                pen.circle((0, 0), radius * speed / top, None, colours.frame, 0.6)
            with pen.at(0, 0, heading - up):
                outline = map(polar, scale * present.wind_speed(), present.direction, strict=True)
                pen.polygon(outline, faded(colours.accent_soft, 0.2), colours.accent_soft, 1.8)
                outline = map(polar, scale * worst.wind_speed(), worst.direction, strict=True)
                pen.polygon(outline, None, Dashed(colours.warning_text), 1.3)
                pen.path(hull(34, 10), colours.face, colours.neutral)
            for speed in range(step, top + 1, step):
                pen.label(polar(radius * speed / top - 8, 135), f"{speed}", 11, colours.neutral)
            pen.label(polar(radius - 12, -up), "N", 12, None, True)
            wind_from = readings.now("wind_from") - up
            pen.line((0, 0), polar(radius, wind_from), Dashed(colours.neutral), 0.8)
            pen.circle(polar(scale * wind, wind_from), 6, colours.text, colours.panel, 1.5)
            draw_forces(pen, readings, radius, up)
        limit = float(present.wind_speed(readings.now("wind_from") - heading))
        pen.text((12, 0, 110, 16), "Wind now", 12, colours.muted)
        pen.text((12, 14, 110, 30), preferences.speeds.text(wind), 22, bold=True)
        pen.text((width - 142, 0, 130, 16), "Limit from there", 12, colours.muted, RIGHT)
        pen.text((width - 122, 14, 110, 30), preferences.speeds.text(limit), 22, None, RIGHT, True)
        pen.line((12, height - 32), (30, height - 32), colours.accent_soft, 1.8)
        pen.text((36, height - 40, 110, 16), "Thrusters left" if lost else "Intact", 11)
        pen.line((12, height - 16), (30, height - 16), Dashed(colours.warning_text), 1.3)
        pen.text((36, height - 24, 110, 16), "Worst single failure", 11)
        for y, words in ((height - 40, f"Static, in {unit}"), (height - 24, "DNV Level 1 sea")):
            pen.text((width - 122, y, 110, 16), words, 11, colours.muted, RIGHT)
