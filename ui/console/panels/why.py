"""The explanation: a sentence on how similar past cases turned out, and a list of those cases."""

from functools import partial

from agent.advice.verdict import Advice, SimilarCase
from agent.bridge.findings import BLINDING, STANDING, Guard
from agent.drift import drift_class
from agent.watchkeeping.disclosure import Disclosure
from agent.watchkeeping.wording import class_titles
from weather_data import clock

from ..drawing.pen import RIGHT, Box, Dashed, Pen
from ..drawing.pictures import Listing

ROW = Listing.ROW
# Heading and share of the width of each column.
_COLUMNS = (("Similar situation", 0.32), ("Wind, waves", 0.26), ("Drift next", 0.42))
_TALLY = 14  # pixels, the height of the row of marks, which has one for each case


def _no_forecast(advice: Advice) -> str:
    """Say why there is no risk to explain."""
    if Guard.OFF_STATION in advice.guards:
        return "No risk is given while the vessel is off station."
    if advice.guards & BLINDING:
        return "No risk is given, because the readings that it rests on cannot be believed."
    if advice.guards & ~STANDING:
        why = "No risk is given, because the forecast does not allow for what the card reports."
        then = "Once that is over, leave needs ten minutes with a low risk."
        return why if advice.real_ship else f"{why} {then}"
    return "There is no forecast to explain."


class WhyPanel(Listing):
    title = "Why"
    min_size = (400, 150)

    def depends_on(self) -> object:
        shown = self.console.keeper.shown
        return shown.why, shown.cases, shown.class_percents, shown.guards

    def draw(self, pen: Pen, width: float, height: float) -> None:
        advice, colours = self.console.keeper.shown, pen.colours
        if not advice.why:
            withheld = self.console.keeper.disclosure < Disclosure.EXPLANATION
            note = "The explanation is switched off." if withheld else _no_forecast(advice)
            pen.paragraph((12, 0, width - 24, height), note, 13, colours.neutral)
            return
        top = 4 + pen.paragraph((12, 0, width - 24, 64), advice.why, 13)
        if advice.cases:
            self._tally(pen, (12, top, width - 28, _TALLY), advice.cases)
            top += _TALLY + 4
        if advice.class_percents:
            self._classes(pen, (12, top, width - 28, 18), advice)
            top += 20
        if not advice.cases:
            return
        columns, x = [], 12.0
        for heading, share in _COLUMNS:
            columns.append((x, share * (width - 28)))
            pen.text((x, top, columns[-1][1], 18), heading, 11, colours.muted)
            x += columns[-1][1]
        pen.text((x - 60, top, 60, 18), "Outcome", 11, colours.muted, RIGHT)
        top += 19
        for (_, y, _, _), case in self.rows(pen, (12, top, width - 28, height - top), advice.cases):
            pen.line((12, y), (width - 16, y), colours.divider)
            self._case(pen, case, [(left, y, wide, ROW) for left, wide in columns])

    def _classes(self, pen: Pen, box: Box, advice: Advice) -> None:
        """Write the chance of each class of the largest drift, on one line."""
        left, top, width, height = box
        each, colours = width / 4, pen.colours
        pen.text((left, top, each, height), "Largest drift", 12, colours.muted)
        for index, title in enumerate(class_titles(advice.watch_circle)):
            x = left + (index + 1) * each
            wide = 4 + pen.text((x, top, each, height), advice.class_percents[index], 12, bold=True)
            pen.text((x + wide, top, each - wide, height), title, 12, colours.neutral)

    def _tally(self, pen: Pen, box: Box, cases: tuple[SimilarCase, ...]) -> None:
        """Draw a mark for each case. Those that left the circle are taller, and come first."""
        left, top, width, height = box
        step = width / max(len(cases), 100)
        for place, outcome in enumerate(sorted((case.outcome for case in cases), reverse=True)):
            tall, ink = height if outcome else height / 2, pen.colours.drift_classes[outcome]
            pen.box((left + place * step, top + height - tall, 0.65 * step, tall), ink)

    def _case(self, pen: Pen, case: SimilarCase, cells: list[Box]) -> None:
        colours, speeds = pen.colours, self.console.preferences.speeds
        when, weather, (left, top, width, _) = cells
        at_hand, circle = self.console.can_open(case), self.console.session.circle
        ink = colours.accent if at_hand else colours.neutral
        dated = case.recent or case.log
        wide = pen.text(when, clock.to_text(case.tick)[:16] if dated else "Another vessel", 12, ink)
        if at_hand:
            pen.line((when[0], top + 19), (when[0] + wide, top + 19), ink, 0.7)
            row = (when[0], top, left + width - when[0], ROW)
            self.on_click(row, partial(self.console.open_case, case))
        pen.text(
            weather, f"{speeds.text(case.wind_speed)}, {speeds.text(case.wave_height, 'm')}", 12
        )
        # One bar for each of the next 15 minutes, under a line at the watch circle.
        bar, scale = (width - 70) / max(1, len(case.drift_next)), (ROW - 5) / (2 * circle)
        classes = drift_class(case.drift_next, circle)
        for minute, drift in enumerate(case.drift_next):
            tall = max(1.0, min(drift, 2 * circle) * scale)
            ink = colours.drift_classes[classes[minute]]
            pen.box((left + minute * bar, top + ROW - 2 - tall, bar * 0.7, tall), ink)
        ring = top + ROW - 2 - circle * scale
        pen.line((left, ring), (left + width - 70, ring), Dashed(colours.muted), 0.6)
        ink = colours.warning_text if case.outcome else colours.text
        outcome = (left + width - 66, top, 66, ROW)
        pen.text(outcome, class_titles(circle)[case.outcome], 12, ink, RIGHT, bold=case.outcome > 0)
