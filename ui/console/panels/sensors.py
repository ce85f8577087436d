"""The health of each sensor."""

from agent.watchkeeping.health import priority_of, sensor_health
from agent.watchkeeping.readings import Readings

from ..drawing.pen import Pen
from ..drawing.pictures import Instrument
from ..drawing.symbols import alert_sign, tick_sign


class SensorPanel(Instrument):
    title = "Sensors"
    min_size = (400, 42)

    def depends_on(self) -> object:
        readings = self.console.readings
        return readings and sensor_health(readings)

    def show_readings(self, pen: Pen, width: float, height: float, readings: Readings) -> None:
        colours, sensors = pen.colours, sensor_health(readings)
        wide, top = (width - 18) / len(sensors), (height - 42) / 2
        for index, (name, trouble) in enumerate(sensors.items()):
            left = 12 + index * wide
            ground, edge = (colours.invalid, colours.frame) if trouble else (None, colours.divider)
            pen.box((left, top, wide - 6, 36), ground, edge, 4)
            if trouble:
                alert_sign(pen, (left + 13, top + 18), 15, priority_of(trouble))
            else:
                tick_sign(pen, (left + 13, top + 18), 12, colours.good)
            pen.text((left + 25, top + 3, wide - 34, 16), name, 12, bold=True)
            ink = colours.text if trouble else colours.muted
            state = trouble.cause if trouble else "in use"
            pen.text((left + 25, top + 18, wide - 34, 15), state, 11, ink)
