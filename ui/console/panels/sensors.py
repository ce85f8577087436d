"""The health of each sensor."""

import math

from agent.watchkeeping.health import priority_of, sensor_health, sensor_use
from agent.watchkeeping.readings import Readings

from ..drawing.pen import RIGHT, Pen
from ..drawing.pictures import Instrument
from ..drawing.symbols import alert_sign, tick_sign

_COLUMNS = 3
_ROW_HEIGHT = 19


class SensorPanel(Instrument):
    title = "Sensors"
    min_size = (400, 4 * _ROW_HEIGHT + 2)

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
                    alert_sign(pen, (10, 8.5), 12, priority_of(trouble))
                else:
                    tick_sign(pen, (10, 8.5), 10, colours.good)
                after = 24 + pen.text((19, 0, wide / 2 - 12, 17), name, 12, bold=True)
                state = trouble.cause if trouble else use.get(name, "in use")
                ink = colours.text if trouble else colours.muted
                pen.text((after, 0, wide - after - 7, 17), state, 11, ink, RIGHT)
