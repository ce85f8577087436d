"""The advice card: whether the operator may leave, why, how certain it is, and what would help."""

import math

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from agent.advice.verdict import Advice, Verdict
from agent.bridge.limits import Priority
from agent.watchkeeping.prompts import Prompt
from agent.watchkeeping.wording import (
    FAULTS_NOTE,
    TRUST_NOTE,
    certainty_level,
    horizon,
)

from ..drawing.controls import button, column
from ..drawing.pen import CENTRE, Box, Dashed, Pen, polar
from ..drawing.pictures import Picture
from ..drawing.symbols import alert_sign, verdict_colours, verdict_sign
from ..drawing.theme import PALETTES, Theme
from ..models.console import Console

MARGIN = 12
_REASON_HEIGHT = 58  # three lines
_CERTAINTY_HEIGHT = 58
_PROMPT_HEIGHT = 58
_NOTE_HEIGHT = _STRIP_HEIGHT = 24
_BUTTON_WIDTH = 70


class AdviceCard(Picture):
    min_size = (400, 292)

    def depends_on(self) -> object:
        shown = self.console.keeper.shown
        words = shown.reason, shown.claim, shown.trend, _countdown(shown)
        notes = self.console.assistance.prompt, shown.score, self.console.session.caveat
        return shown.verdict, words, certainty_level(shown), notes

    def draw(self, pen: Pen, width: float, height: float) -> None:
        advice, assistance = self.console.keeper.shown, self.console.assistance
        colours, inner, prompt = pen.colours, width - 2 * MARGIN, assistance.prompt
        certainty = _CERTAINTY_HEIGHT if advice.unfamiliar or advice.claim else 0
        prompt = prompt or (Prompt(advice.score.text, current=False) if advice.score else None)
        last, strips = _PROMPT_HEIGHT if prompt else _NOTE_HEIGHT, standing_notes(self.console)
        bottom = height - _STRIP_HEIGHT * len(strips)
        if assistance.disclosed:  # Each part keeps its room, so that the band does not jump about.
            below = _REASON_HEIGHT + _CERTAINTY_HEIGHT + _PROMPT_HEIGHT
        else:
            below = _REASON_HEIGHT * bool(advice.reason) + certainty + last
        top = bottom - below
        draw_verdict(pen, (4, 4, width - 8, top - 12), advice, _countdown(advice))
        if advice.reason:
            room = (MARGIN, top, inner, below - certainty - last - 4)
            top += max(_REASON_HEIGHT, pen.paragraph(room, advice.reason, 15) + 4)
        if certainty:
            self._certainty(pen, (MARGIN, top, inner, certainty - 6), advice)
        rest = (MARGIN, top + certainty, inner, bottom - top - certainty - 4)
        if prompt:
            self._prompt(pen, rest, prompt)
        elif advice.may_leave:
            pen.text(rest, FAULTS_NOTE, 13, colours.neutral, CENTRE)
        for index, note in enumerate(strips):
            strip = (MARGIN, bottom + index * _STRIP_HEIGHT, inner, _STRIP_HEIGHT - 4)
            pen.box(strip, colours.doubt, colours.caution, 4)
            pen.text(strip, note, 12, None, CENTRE, True)

    def _prompt(self, pen: Pen, box: Box, prompt: Prompt) -> None:
        """Write what would help, with the button that puts its orders up for confirmation."""
        left, top, width, height = box
        colours, room = pen.colours, width - 20 - (_BUTTON_WIDTH + 4) * bool(prompt.proposal)
        pen.box(box, None, colours.accent_soft if prompt.proposal else colours.divider, 4)
        tall = min(pen.height(prompt.text, room, 15), height - 4)
        ink = colours.accent if prompt.current else colours.muted
        pen.paragraph((left + 10, top + (height - tall) / 2, room, tall), prompt.text, 15, ink)
        if prompt.proposal:
            button = (left + width - _BUTTON_WIDTH - 8, top + height / 2 - 16, _BUTTON_WIDTH, 32)
            pen.box(button, colours.accent_faint, colours.accent_soft, 4)
            pen.text(button, "Order...", 14, None, CENTRE, True)
            self.on_click(box, self.console.assistance.follow_prompt)

    def _certainty(self, pen: Pen, box: Box, advice: Advice) -> None:
        left, top, width, height = box
        colours, sign = pen.colours, (left + 28, top + height / 2)
        level, words = certainty_level(advice)
        if advice.unfamiliar:
            pen.hatch((left, top, 56, height))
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
            first = advice.claim if advice.trend is None else f"{advice.claim}, {advice.trend.text}"
            live_ship = advice.real_ship and not advice.hypothetical
            second = f"{words} in this {'forecast' if live_ship else 'advice'}"
        pen.text((left + 62, top + 4, width - 68, 24), first, 18, bold=True)
        pen.text((left + 62, top + 28, width - 68, 20), second, 15, colours.neutral)


def standing_notes(console: Console) -> list[str]:
    """Return the sentences that must be in view wherever the advice is."""
    notes = console.session.caveat, TRUST_NOTE * console.library.trust_position
    return [note for note in notes if note]


def _countdown(advice: Advice) -> str:
    """Return the time until leave comes, in words, if nothing but waiting remains."""
    if advice.verdict is not Verdict.STAY or advice.countdown is None:
        return ""
    minutes, seconds = divmod(math.ceil(advice.countdown), 60)
    return f"at the desk, for {minutes}:{seconds:02d} more"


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
