"""Wind, waves, current, depth, roll and pitch, as the sensors give them."""

from agent.watchkeeping.readings import Readings
from agent.watchkeeping.units import bearing_text
from weather_data import clock

from ..drawing.pen import Box, Pen
from ..drawing.pictures import Instrument
from ..drawing.symbols import alert_sign, force_arrow, sources, upward

_HEEL = [(-13, -4), (13, -4), (11, 6), (6, 9), (-6, 9), (-11, 6)]
_TRIM = [(-15, -2), (-9, -2), (-9, -7), (0, -7), (0, -2), (16, -4), (11, 5), (-14, 5)]
# The channels that hold the true size and direction of each kind of weather.
_TRUE_NAMES = {
    "wind": ("wind_speed", "wind_direction"),
    "waves": ("wave_height", "wave_direction"),
    "current": ("current_speed", "current_direction"),
}


class EnvironmentPanel(Instrument):
    title = "Environment"
    min_size = (400, 118)

    def show_readings(self, pen: Pen, width: float, height: float, readings: Readings) -> None:
        speeds, now = self.console.preferences.speeds, readings.now
        gust = speeds.shown(readings.peak("gust", clock.MINUTE))[0]
        wide, upper = (width - 16) / 3, height * 0.58
        wind, waves, current = (
            bearing_text(now(n)) for n in ("wind_from", "waves_from", "current_to")
        )
        tiles = {  # title, value, unit, detail
            "wind": ("Wind", now("wind"), "m/s", f"from {wind}, gust {gust:.0f}"),
            "waves": (
                "Waves",
                now("waves"),
                "m",
                f"from {waves}, {speeds.text(now('period'), 's')}",
            ),
            "current": ("Current", now("current"), "m/s", f"to {current}"),
            "depth": ("Depth", now("depth"), "m", ""),
            "roll": ("Roll, peak", readings.peak("roll", clock.MINUTE), "°", ""),
            "pitch": ("Pitch, peak", readings.peak("pitch", clock.MINUTE), "°", ""),
        }
        for index, (name, tile) in enumerate(tiles.items()):
            left = 12 + index % 3 * wide
            top = (upper - 64) / 2 if index < 3 else upper + (height - upper - 44) / 2
            self._tile(pen, (left, top, wide - 12, 64), name, tile, readings)
            with pen.at(left + wide - 33, top + 26):
                self._symbol(pen, name, readings)
        for x in (wide + 4, 2 * wide + 4):
            pen.line((x, 2), (x, height - 8), pen.colours.divider)
        pen.line((12, upper), (width - 12, upper), pen.colours.divider)

    def _tile(
        self, pen: Pen, box: Box, name: str, tile: tuple[str, float, str, str], readings: Readings
    ) -> None:
        (left, top, width, _), (title, value, unit, detail) = box, tile
        colours, console = pen.colours, self.console
        after = left + pen.text((left, top, width, 16), title, 12, colours.muted)
        if readings.lacks(name):
            pen.text((left, top + 14, width, 26), "No data", 15, colours.muted)
            return
        limit = getattr(console.keeper.limits, name, None)
        if limit and (priority := limit.passed(value)):
            alert_sign(pen, (after + 11, top + 8), 13, priority)
        shown, shown_unit = console.preferences.speeds.shown(value, unit)
        number = f"{shown:.0f}" if shown >= 100 else f"{shown:.1f}"
        size = 26 if name in _TRUE_NAMES else 20
        after = left + pen.text((left, top + 14, 64, size + 6), number, size, bold=True)
        if shown_unit == "°":
            pen.text((after, top + 14, 14, size + 6), "°", size)
        else:
            pen.text((after + 3, top + size - 1, 30, 18), shown_unit, 12, colours.neutral)
        ink = colours.neutral
        if console.truth and name in _TRUE_NAMES:
            truth = readings.truth
            size_name, bearing_name = _TRUE_NAMES[name]
            true = console.preferences.speeds.text(truth[size_name], unit)
            detail, ink = f"true {true}, {bearing_text(truth[bearing_name])}", colours.warning_text
        pen.text((left, top + 45, width, 16), detail, 12, ink)

    def _symbol(self, pen: Pen, name: str, readings: Readings) -> None:
        """Draw an arrow, turned as in the position plot, or a hull that rolls or pitches."""
        colours, now = pen.colours, readings.now
        if name in sources(readings):
            up = upward(readings, self.console.preferences.head_up)
            pen.circle((0, 0), 16, colours.section, colours.frame)
            with pen.at(0, 0, sources(readings)[name] - up, 0.9):
                force_arrow(pen, name, colours.accent)
        elif name in ("roll", "pitch") and not readings.lacks(name):
            pen.line((-18, 2), (18, 2), colours.frame)
            angle = now("mru_roll") if name == "roll" else -now("mru_pitch")
            with pen.at(0, 0, angle):
                pen.polygon(_HEEL if name == "roll" else _TRIM, colours.face, colours.accent, 1.3)
