"""The large view shown while the operator is away, and the briefing on their return."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from agent.advice.verdict import Verdict
from agent.bridge.limits import Priority
from agent.watchkeeping.disclosure import Disclosure
from agent.watchkeeping.units import drift_text, duration_text
from agent.watchkeeping.watchkeeper import RECALL
from agent.watchkeeping.wording import FAULTS_NOTE

from ..drawing.controls import button, column
from ..drawing.pen import CENTRE, RIGHT, Box, Pen
from ..drawing.pictures import Picture
from ..drawing.symbols import alert_sign
from ..drawing.theme import DESIGN_WIDTH, Theme
from ..models.console import Console
from ..panels.advice import draw_verdict, standing_notes


class AwayPicture(Picture):
    """The advice and a few figures, large enough to read from across the bridge."""

    min_size = (1000, 500)

    def depends_on(self) -> object:
        return self.isVisible() and (self.console.revision, self._recall_state())

    def _recall_state(self) -> tuple[Priority, bool] | None:
        """Return the recall's priority and whether it is lit, or None if there is no recall."""
        console = self.console
        recalls = (alert for alert in console.keeper.alerts.ordered() if alert.source == RECALL)
        alert = next(recalls, None)
        return (alert.priority, console.lit(alert)) if alert and console.keeper.recall else None

    def draw(self, pen: Pen, width: float, height: float) -> None:
        # Unlike the desk, this is read from afar, so it grows with the screen however large.
        zoom = max(1.0, min(width / DESIGN_WIDTH, height / self.min_size[1]))
        with pen.at(0, 0, zoom=zoom):
            self._draw(pen, width / zoom, height / zoom)

    def _draw(self, pen: Pen, width: float, height: float) -> None:
        keeper, colours = self.console.keeper, pen.colours
        band = (24, 20, width - 48, height - 270)
        if recall := self._recall_state():
            self._recall(pen, band, *recall)
            words = keeper.recall
        elif keeper.disclosure is Disclosure.NONE:
            pen.box(band, colours.panel, colours.divider, 4)
            pen.text(band, "AWAY", 140, colours.neutral, CENTRE, True)
            words = ""
        else:
            shown = keeper.shown
            draw_verdict(pen, band, shown)
            calm = shown.may_leave or shown.real_ship
            words = shown.claim if calm and shown.claim else shown.reason
        pen.paragraph((40, height - 232, width - 80, 84), words, 34, centred=True)
        self._figures(pen, width, height - 144)
        note = " ".join([*standing_notes(self.console), FAULTS_NOTE])
        pen.text((0, height - 34, width, 26), note, 18, colours.neutral, CENTRE)

    def _recall(self, pen: Pen, band: Box, priority: Priority, lit: bool) -> None:
        """Draw the recall. It stays until the operator is back, even if the advice improves."""
        returning = replace(self.console.keeper.shown, verdict=Verdict.RETURN_NOW)
        draw_verdict(pen, band, returning, "you are needed at the desk")
        if not lit:
            left, top, width, height = band
            with pen.at(left, top):
                corners = [(8, 8), (width - 8, 8), (width - 8, height - 8), (8, height - 8)]
                pen.polygon(corners, None, pen.colours.text, 8 * (priority - 1))

    def _figures(self, pen: Pen, width: float, top: float) -> None:
        console = self.console
        readings, absence = console.readings, console.keeper.absence
        if readings is None or absence is None:
            return
        speeds = console.preferences.speeds

        def reading(name: str, unit: str) -> str:
            return "No data" if readings.lacks(name) else speeds.text(readings.now(name), unit)

        figures = {
            "Off position": drift_text(readings.deviation),
            "Wind": reading("wind", "m/s"),
            "Thrust": reading("thrust", "%"),
            "Away for": duration_text((readings.tick - absence.readings.tick) // 2 * 2),
        }
        wide = (width - 48) / len(figures)
        for index, (title, value) in enumerate(figures.items()):
            left = 24 + index * wide
            pen.text((left, top, wide, 28), title, 20, pen.colours.muted, CENTRE)
            pen.text((left + 8, top + 28, wide - 16, 64), value, 50, None, CENTRE, True)


class AwayView(QWidget):
    def __init__(self, console: Console, theme: Theme) -> None:
        super().__init__()
        self.console = console
        self.picture = AwayPicture(console, theme)
        self.back = button("", console.come_back, role="huge")
        self.setLayout(layout := column(self.picture, self.back, spacing=6, margins=(0, 0, 0, 16)))
        layout.setAlignment(self.back, Qt.AlignmentFlag.AlignHCenter)
        console.changed.observe(self._refresh)

    def _refresh(self) -> None:
        recalled = self.console.keeper.recall
        self.back.setText("Acknowledge: I am back" if recalled else "I am back")


class BriefingCard(Picture):
    """What happened during an absence. It covers the trends, never the advice or the position."""

    ROW = 22
    min_size = (380, 120)

    def depends_on(self) -> object:
        return self.console.keeper.briefing

    def _recall_height(self, recall: str) -> int:
        letters_a_line = 55
        return 6 + 18 * (1 + (len(recall) + 10) // letters_a_line) if recall else 0

    def design_height(self) -> int:
        """Return the height that the card needs in design pixels, or 0 if there is no briefing."""
        briefing = self.console.keeper.briefing
        if briefing is None:
            return 0
        rows = max(1, len(briefing.changes)) + 1 + len(briefing.alerts)
        return 54 + self._recall_height(briefing.recall) + self.ROW * rows

    def draw(self, pen: Pen, width: float, height: float) -> None:
        briefing, colours = self.console.keeper.briefing, pen.colours
        if briefing is None:
            return
        pen.box((1, 1, width - 2, height - 2), colours.bar, colours.accent_soft, 6)
        title = f"While you were away ({briefing.absence})"
        pen.text((14, 8, width - 110, 28), title, 16, colours.accent, bold=True)
        self.draw_button(pen, (width - 86, 9, 74, 26), "Got it", self.console.close_briefing)
        top = 42.0
        if tall := self._recall_height(briefing.recall):
            pen.paragraph((14, top, width - 28, tall), f"Recalled: {briefing.recall}", 14)
            top += tall
        middle = width * 0.66
        for title, before, after in briefing.changes:
            pen.text((14, top, width * 0.4, self.ROW), title, 14, colours.neutral)
            pen.text((middle - 116, top, 100, self.ROW), before, 14, colours.neutral, RIGHT)
            with pen.at(middle, top + self.ROW / 2):
                pen.line((-7, 0), (3, 0), colours.neutral, 1.3)
                pen.polygon([(2, -3.5), (8, 0), (2, 3.5)], colours.neutral)
            pen.text((middle + 16, top, width - middle - 28, self.ROW), after, 14, bold=True)
            top += self.ROW
        if not briefing.changes:
            pen.text((14, top, width - 28, self.ROW), "Nothing has changed much.", 14)
            top += self.ROW
        pen.text((14, top, width * 0.5, self.ROW), "Farthest off position", 14, colours.neutral)
        worst = f"{briefing.worst_deviation:.1f} m"
        pen.text((middle + 16, top, 90, self.ROW), worst, 14, bold=True)
        for priority, text in briefing.alerts:
            top += self.ROW
            alert_sign(pen, (22, top + self.ROW / 2), 15, priority)
            pen.text((36, top, width - 50, self.ROW), text, 14)
