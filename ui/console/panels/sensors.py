"""The health of each sensor."""

import math

from agent.watchkeeping.health import priority_of, sensor_health, sensor_use
from agent.watchkeeping.readings import Readings

from ..drawing.pen import Pen
from ..drawing.pictures import Instrument
from ..drawing.symbols import alert_sign, tick_sign

_COLUMNS = 4
_ROW_HEIGHT = 31


class SensorPanel(Instrument):
    title = "Sensors"
    min_size = (400, 3 * _ROW_HEIGHT + 2)

    def depends_on(self) -> object:
        readings = self.console.readings
        return readings and (sensor_health(readings), sensor_use(readings))

    def show_readings(self, pen: Pen, width: float, height: float, readings: Readings) -> None:
        colours, sensors = pen.colours, sensor_health(readings)
        use = sensor_use(readings)
        rows = math.ceil(len(sensors) / _COLUMNS)
        zoom = min(1, (height - 2) / (rows * _ROW_HEIGHT))
        wide = (width - 18) / _COLUMNS / zoom
        for index, (name, trouble) in enumerate(sensors.items()):
            row, column = divmod(index, _COLUMNS)
            with pen.at(12 + column * wide * zoom, row * _ROW_HEIGHT * zoom, zoom=zoom):
                ground, edge = (
                    (colours.invalid, colours.frame) if trouble else (None, colours.divider)
                )
                pen.box((0, 0, wide - 4, _ROW_HEIGHT - 2), ground, edge, 4)
                if trouble:
                    alert_sign(pen, (12, 14), 14, priority_of(trouble))
                else:
                    tick_sign(pen, (12, 14), 11, colours.good)
                pen.text((23, 0, wide - 29, 15), name, 12, bold=True)
                ink = colours.text if trouble else colours.muted
                pen.text(
                    (23, 14, wide - 29, 14),
                    trouble.cause if trouble else use.get(name, "in use"),
                    11,
                    ink,
                )
