"""The advice card: whether the operator may leave, how certain that is, and the reason."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor
from PySide6.QtWidgets import QWidget

from agent.advice.verdict import Advice, Verdict
from agent.bridge.limits import Priority
from agent.drift import HORIZON
from agent.watchkeeping.wording import CLASS_NAMES, FAULTS_NOTE, certainty_level, horizon, percent

from ..drawing.controls import button, column
from ..drawing.pen import CENTRE, RIGHT, Box, Dashed, Pen, polar
from ..drawing.pictures import Picture
from ..drawing.symbols import alert_sign, verdict_colours, verdict_sign
from ..drawing.theme import PALETTES, Theme
from ..models.console import Console

MARGIN = 12


class AdviceCard(Picture):
    min_size = (400, 292)

    def depends_on(self) -> object:
        shown = self.console.keeper.shown
        return shown.verdict, shown.reason, shown.probabilities, shown.claim, certainty_level(shown)

    def draw(self, pen: Pen, width: float, height: float) -> None:
        advice, colours = self.console.keeper.shown, pen.colours
        inner = width - 2 * MARGIN
        chances = 0 if advice.probabilities is None else 64
        certainty = 56 if advice.unfamiliar or advice.claim else 0
        # Room for two lines even when one is enough, so that the band does not jump about.
        room = height - chances - certainty - 36
        words = min(max(40, pen.height(advice.reason, inner, 15) + 4), room - 70)
        words *= bool(advice.reason)
        band = room - words
        draw_verdict(pen, (4, 4, width - 8, band), advice)
        top = band + 12 + words
        pen.paragraph((MARGIN, band + 12, inner, max(words - 2, 20)), advice.reason, 15)
        if advice.probabilities is not None:
            self._probabilities(pen, (MARGIN, top, inner, 54), advice.probabilities)
        if certainty:
            self._certainty(pen, (MARGIN, top + chances, inner, 52), advice)
        pen.text((MARGIN, height - 21, inner, 18), FAULTS_NOTE, 12, colours.neutral, CENTRE)

    def _probabilities(self, pen: Pen, box: Box, probabilities: tuple[float, ...]) -> None:
        left, top, width, _ = box
        colours, gap = pen.colours, 14
        heading = f"The network's forecast of the largest drift in the next {HORIZON} minutes"
        pen.text((left, top, width, 16), heading, 12, colours.muted)
        each = (width - 2 * gap) / 3
        for index, chance in enumerate(probabilities):
            x = left + index * (each + gap)
            wide = 6 + pen.text((x, top + 18, each / 2, 28), percent(chance), 23, bold=True)
            pen.text((x + wide, top + 25, each - wide, 20), CLASS_NAMES[index], 13, colours.neutral)
            pen.box((x, top + 48, each, 6), colours.divider, radius=3)
            pen.box((x, top + 48, each * chance, 6), colours.drift_classes[index], radius=3)

    def _certainty(self, pen: Pen, box: Box, advice: Advice) -> None:
        left, top, width, height = box
        colours, sign = pen.colours, (left + 28, top + height / 2)
        level, words = certainty_level(advice)
        if advice.unfamiliar:
            hatch = QBrush(QColor(colours.frame), Qt.BrushStyle.BDiagPattern)
            pen.painter.fillRect(QRectF(left, top, 56, height), hatch)
            pen.box(box, None, Dashed(colours.text), 4)
            with pen.at(*sign):
                pen.polygon([polar(19, 90 * corner) for corner in range(4)], colours.text)
                pen.label((0, 0), "?", 20, colours.panel, True)
        elif level == 1:
            pen.box(box, colours.doubt, colours.caution, 4)
            alert_sign(pen, sign, 30, Priority.CAUTION)
        else:
            pen.box(box, colours.section, colours.divider, 4)
            for step in range(3):
                tall = 12 + 8 * step
                ink = colours.accent if step < level else colours.disabled
                pen.box((left + 13 + 11 * step, top + 40 - tall, 8, tall), ink, radius=1.5)
        claim = "No certainty can be given" if advice.unfamiliar else advice.claim
        pen.text((left + 62, top + 4, width - 68, 24), words, 18, bold=True)
        if not advice.unfamiliar:  # name the source: it can differ from the network's figure
            corner = (left, top + 8, width - 10, 18)
            pen.text(corner, "vote of similar cases", 12, colours.muted, RIGHT)
        pen.text((left + 62, top + 28, width - 68, 20), claim, 15, colours.neutral)


def draw_verdict(pen: Pen, box: Box, advice: Advice, beneath: str = "") -> None:
    """Draw the coloured band with the verdict, filling `box`. `beneath` replaces its small text."""
    left, top, width, height = box
    ground, ink = verdict_colours(pen.colours, advice.verdict)
    absent = advice.verdict is Verdict.NO_ADVICE
    edge = Dashed(pen.colours.muted) if absent else ground
    if pen.colours is PALETTES["night"]:  # a large bright area would spoil night vision
        ground, ink = QColor(ground).darker(500).name(), ink if absent else ground
    pen.box(box, ground, edge, 4)
    word, beneath = advice.verdict.text.upper(), beneath or horizon(advice.verdict)
    wide = max(pen.width(word, 46, True), pen.width(beneath, 16)) + 78
    zoom = min(height / 92, 0.89 * width / wide)
    with pen.at(left + (width - wide * zoom) / 2, top + height / 2, zoom=zoom):
        verdict_sign(pen, (30, 0), 60, advice.verdict, ground, ink)
        pen.text((78, -39, wide, 56), word, 46, ink, bold=True)
        pen.text((80, 14, wide, 22), beneath, 16, ink)


class AdvicePanel(QWidget):
    """The advice card, with the button for leaving the desk."""

    title = ""

    def __init__(self, console: Console, theme: Theme) -> None:
        super().__init__()
        self.card = AdviceCard(console, theme)
        self.leave = button("Leave desk", console.ask_to_leave, role="large")
        self.setLayout(layout := column(self.card, self.leave, spacing=2, margins=(4, 4, 4, 8)))
        layout.setAlignment(self.leave, Qt.AlignmentFlag.AlignHCenter)
        console.changed.observe(lambda: self.leave.setEnabled(console.can_leave))
