"""Each position reference with its position, weight and state, and each other sensor's state."""

import math
from functools import partial

from agent.bridge.findings import Finding
from agent.watchkeeping import orders
from agent.watchkeeping.health import priority_of, sensor_health
from agent.watchkeeping.readings import Readings, SensorReading
from dpsim.log.channels import SensorState

from ..drawing.pen import RIGHT, Box, Dashed, Pen
from ..drawing.pictures import Instrument
from ..drawing.symbols import alert_sign, tick_sign

_COLUMNS = 4
_ROW_HEIGHT = 19


class SensorPanel(Instrument):
    title = "Sensors"
    min_size = (400, 5 * _ROW_HEIGHT + 2)

    def depends_on(self) -> object:
        readings = self.console.readings
        if readings is None:
            return None
        # In fast play the figures change only as often as they can be read.
        session = self.console.session
        moment = readings.tick // (max(1, session.speed // 2) if session.playing else 1)
        uses = [each.use for each in readings.sensors]
        return session, moment, sensor_health(readings), uses, self.console.orders.available

    def show_readings(self, pen: Pen, width: float, height: float, readings: Readings) -> None:
        health, redundant = sensor_health(readings), {each.name: each for each in readings.sensors}
        references = [each.name for each in readings.references]
        others = [name for name in health if name not in references]
        rows = len(references) + math.ceil(len(others) / _COLUMNS)
        zoom = min(width / self.min_size[0], (height - 2) / (rows * _ROW_HEIGHT))
        full = (width - 18) / zoom
        cells = {name: (0.0, row, full) for row, name in enumerate(references)}
        for index, name in enumerate(others):
            row, column = divmod(index, _COLUMNS)
            cells[name] = column * full / _COLUMNS, len(references) + row, full / _COLUMNS
        for name, (left, row, wide) in cells.items():
            x, y, sensor = 12 + left * zoom, row * _ROW_HEIGHT * zoom, redundant.get(name)
            with pen.at(x, y, zoom=zoom):
                if name in readings.unrecorded and not health[name]:
                    self._unrecorded(pen, wide - 4, name)
                else:
                    self._sensor(pen, wide - 4, name, sensor, health[name])
            if sensor:
                box: Box = (x, y, wide * zoom, _ROW_HEIGHT * zoom)
                self.on_click_propose(box, partial(orders.switch_sensors, sensors=[sensor]))

    def _unrecorded(self, pen: Pen, wide: float, name: str) -> None:
        pen.box((0, 0, wide, _ROW_HEIGHT - 2), None, Dashed(pen.colours.divider), 4)
        pen.text((5, 0, wide - 46, 17), name, 11, pen.colours.muted)
        pen.text((wide - 43, 0, 40, 17), "no data", 10, pen.colours.muted, RIGHT)

    def _sensor(
        self, pen: Pen, wide: float, name: str, sensor: SensorReading | None, fault: Finding | None
    ) -> None:
        colours, deselected = pen.colours, bool(sensor and sensor.deselected)
        ground, edge = (colours.invalid, colours.frame) if fault else (None, colours.divider)
        pen.box((0, 0, wide, _ROW_HEIGHT - 2), ground, edge, 4)
        if fault:
            alert_sign(pen, (9, 8.5), 12, priority_of(fault))
        elif deselected:
            pen.line((5, 8.5), (13, 8.5), colours.muted, 1.8)
        else:
            tick_sign(pen, (9, 8.5), 10, colours.good)
        ink = colours.muted if deselected and not fault else colours.text
        is_reference = sensor is not None and sensor.group == "reference"
        room = 0.26 * wide if is_reference else 0.45 * wide
        if not (is_reference or fault or deselected) and pen.width(name, 9, True) > room:
            pen.text((17, 0, wide - 20, 17), name, 11, ink, bold=True)  # The name matters more.
            return
        after = 20 + pen.text((17, 0, room, 17), name, 12 if is_reference else 11, ink, bold=True)
        if sensor and is_reference:
            self._reference(pen, wide, sensor, ink)
            after = 0.81 * wide
        state = fault.cause if fault else sensor.use if sensor else "in use"
        plain = not (fault or deselected)
        box = (after, 0, wide - after - 3, 17)
        pen.text(box, state, 11 if is_reference else 10, colours.muted if plain else None, RIGHT)

    def _reference(self, pen: Pen, wide: float, sensor: SensorReading, ink: str) -> None:
        north, east, weight = _figures(sensor)
        pen.text((0.30 * wide, 0, 0.15 * wide, 17), north, 12, ink, RIGHT)
        pen.text((0.45 * wide, 0, 0.15 * wide, 17), east, 12, ink, RIGHT)
        track = (0.63 * wide, 6, 0.08 * wide, 5)
        pen.box(track, pen.colours.divider, radius=2)
        if sensor.weight > 0:
            pen.box((*track[:2], track[2] * sensor.weight, 5), pen.colours.accent_soft, radius=2)
        pen.text((0.71 * wide, 0, 0.09 * wide, 17), weight, 12, ink, RIGHT)


def _figures(sensor: SensorReading) -> tuple[str, str, str]:
    """Return where a reference puts her, north and east of the setpoint, and its weight."""
    weight = "" if math.isnan(sensor.weight) else f"{sensor.weight:.0%}"
    if SensorState.SILENT in sensor.state or math.isnan(sensor.north + sensor.east):
        return "", "", weight
    return _along(sensor.north, "NS"), _along(sensor.east, "EW"), weight


def _along(metres: float, sides: str) -> str:
    return f"{abs(metres):.{int(abs(metres) < 99.95)}f} m {sides[metres < 0]}"
