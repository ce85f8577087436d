"""The bar that is always in view: menus, vessel, time, and the alert that matters most."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QMenuBar, QSizePolicy, QWidget

from weather_data import clock

from ..drawing.canvas import RIGHT, Pen
from ..drawing.controls import button, row
from ..drawing.pictures import Picture
from ..drawing.theme import Theme
from ..models.console import Console
from ..models.replay import Replay
from ..panels.alerts import alert_states, draw_alert


class Banner(Picture):
    least = (620, 38)

    def sizeHint(self) -> QSize:
        return QSize(*self.least) * self.theme.scale

    def subject(self) -> object:
        session = self.console.session
        return session.frame.tick, session.playing, session.speed, alert_states(self.console)

    def draw(self, pen: Pen, width: float, height: float) -> None:
        session, colours = self.console.session, pen.colours
        alert_width = max(300, min(460, width - 420))
        room = width - alert_width - 190
        mode = "REPLAY" if isinstance(session, Replay) else "LIVE SIMULATION"
        pace = f"{session.speed}\N{MULTIPLICATION SIGN}" if session.playing else "PAUSED"
        middle = height / 2
        pen.text((12, middle - 17, room, 19), session.vessel.name, 14, bold=True)
        pen.text((12, middle + 1, room, 15), f"{mode}  ·  {pace}", 11, colours.accent)
        date, time = clock.to_text(session.frame.tick).split()
        left = width - alert_width - 178
        pen.text((left, middle - 15, 68, 15), date, 12, colours.neutral, RIGHT)
        pen.text((left, middle, 68, 15), "UTC", 11, colours.muted, RIGHT)
        wide = pen.text((left + 76, 0, 92, height), time, 21, bold=True)
        if session.frame.tick % clock.SECOND and not session.playing:
            pen.text((left + 76 + wide, 3, 14, height), ".5", 13, colours.neutral)
        box = (width - alert_width, middle - 15, alert_width - 2, 30)
        alerts = self.console.keeper.alerts.ordered()
        edge = (
            colours.of(alerts[0].priority)[0] if alerts and alerts[0].waiting else colours.divider
        )
        pen.box(box, colours.panel, edge, 4)
        inside = (box[0] + 8, box[1], box[2] - 16, box[3])
        if alerts:
            draw_alert(pen, inside, alerts[0], self.console.lit(alerts[0]), 14)
        else:
            pen.text(inside, "No alerts", 13, colours.muted)


class TopBar(QWidget):
    def __init__(self, console: Console, theme: Theme) -> None:
        super().__init__()
        self.console = console
        self.setObjectName("bar")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.menus = QMenuBar()
        self.menus.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.banner = Banner(console, theme)
        self.acknowledge = button("Acknowledge", console.acknowledge, tip="The first alert (A)")
        self.silence = button("Silence", console.silence, tip="For 30 seconds (S)")
        layout = row(self.menus, self.banner, self.acknowledge, self.silence)
        layout.setContentsMargins(4, 1, 6, 2)
        self.setLayout(layout)
        console.changed.observe(self._refresh)

    def _refresh(self) -> None:
        alerts = self.console.keeper.alerts.ordered()
        self.acknowledge.setEnabled(any(alert.waiting for alert in alerts))
        self.silence.setEnabled(self.console.tone is not None)
