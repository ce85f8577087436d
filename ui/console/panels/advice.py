"""The advice card: whether the operator may leave, how certain that is, and the reason."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor
from PySide6.QtWidgets import QWidget

from agent.advice.verdict import Advice, Verdict
from agent.bridge.limits import Priority
from agent.drift import HORIZON
from agent.watchkeeping.wording import (
    FAULTS_NOTE,
    TRUST_NOTE,
    certainty_level,
    class_titles,
    horizon,
)

from ..drawing.controls import button, column
from ..drawing.pen import CENTRE, Box, Dashed, Pen, polar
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
        chances = 48 if advice.class_percents else 0
        certainty = 58 if advice.unfamiliar or advice.claim else 0
        trust = 22 if self.console.library.trust_position else 0
        # Room for two lines even when one is enough, so that the band does not jump about.
        room = height - chances - certainty - trust - 36
        words = min(max(40, pen.height(advice.reason, inner, 15) + 4), room - 50)
        words *= bool(advice.reason)
        band = room - words
        draw_verdict(pen, (4, 4, width - 8, band), advice)
        top = band + 12 + words
        pen.paragraph((MARGIN, band + 12, inner, max(words - 2, 20)), advice.reason, 15)
        if certainty:
            self._certainty(pen, (MARGIN, top, inner, 52), advice)
        if chances:
            self._classes(pen, (MARGIN, top + certainty, inner, 44), advice)
        if trust:
            strip = (MARGIN, height - 22 - trust, inner, trust - 2)
            pen.box(strip, colours.doubt, colours.caution, 4)
            pen.text(strip, TRUST_NOTE, 12, None, CENTRE, True)
        pen.text((MARGIN, height - 21, inner, 18), FAULTS_NOTE, 12, colours.neutral, CENTRE)

    def _classes(self, pen: Pen, box: Box, advice: Advice) -> None:
        left, top, width, _ = box
        colours, gap = pen.colours, 14
        heading = f"Largest drift in the next {HORIZON} minutes"
        pen.text((left, top, width, 16), heading, 12, colours.muted)
        each, titles = (width - 2 * gap) / 3, class_titles(advice.watch_circle)
        for index, chance in enumerate(advice.probabilities or ()):
            x, percent = left + index * (each + gap), advice.class_percents[index]
            wide = 6 + pen.text((x, top + 16, each / 2, 20), percent, 15, bold=True)
            pen.text((x + wide, top + 17, each - wide, 20), titles[index], 13, colours.neutral)
            pen.box((x, top + 38, each, 5), colours.divider, radius=2.5)
            pen.box((x, top + 38, each * chance, 5), colours.drift_classes[index], radius=2.5)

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
        if advice.unfamiliar:
            first, second = words, advice.claim or "No certainty can be given"
        else:
            first, second = advice.claim, f"{words} in this advice"
        pen.text((left + 62, top + 4, width - 68, 24), first, 18, bold=True)
        pen.text((left + 62, top + 28, width - 68, 20), second, 15, colours.neutral)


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
