"""The list of alerts. A click on one acknowledges it."""

from functools import partial

from agent.bridge.limits import Priority
from agent.watchkeeping.alerts import Alert
from weather_data import clock

from ..drawing.pen import RIGHT, Box, Pen
from ..drawing.pictures import Listing
from ..drawing.symbols import alert_sign
from ..models.console import Console


def alert_states(console: Console) -> object:
    """Return a value that changes whenever the alerts must be redrawn."""
    alerts = console.keeper.alerts.ordered()
    return [(a.text, a.tick, a.priority, a.state, console.lit(a)) for a in alerts]


def draw_alert(pen: Pen, box: Box, alert: Alert, lit: bool, size: int) -> None:
    """Draw one alert as a row in `box`: its symbol, text, state and time."""
    left, top, width, height = box
    colours = pen.colours
    sign = (left + size * 0.7, top + height / 2)
    alert_sign(pen, sign, size * 1.25, alert.priority, lit, ticked=not alert.active)
    state = "caution" if alert.priority is Priority.CAUTION else alert.state
    when = f"{state}  {clock.to_text(alert.tick)[11:]}"
    used = pen.text((left, top, width, height), when, 11, colours.muted, RIGHT)
    ink = colours.text if alert.active else colours.neutral
    words = (left + 1.9 * size, top, width - used - 1.9 * size - 8, height)
    pen.text(words, alert.text, size, ink, bold=alert.waiting and alert.active)


class AlertPanel(Listing):
    title = "Alerts"
    min_size = (400, 54)

    def depends_on(self) -> object:
        return alert_states(self.console)

    def draw(self, pen: Pen, width: float, height: float) -> None:
        console, alerts = self.console, self.console.keeper.alerts.ordered()
        if not alerts:
            pen.placeholder(width, height - 8, "No alerts")
            return
        for box, alert in self.rows(pen, (12, 0, width - 26, height), alerts):
            draw_alert(pen, box, alert, console.lit(alert), 13)
            if alert.waiting:
                self.on_click(box, partial(console.acknowledge, alert.source))
