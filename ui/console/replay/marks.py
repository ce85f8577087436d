"""The marks on the timeline, which Help shows too. Each is drawn about the origin."""

from agent.advice.verdict import Verdict

from ..drawing.pen import Box, Pen
from .lanes import HEIGHTS, advice_colour, drift_colours


def miss(pen: Pen) -> None:
    for lean in (-3.5, 3.5):
        pen.line((-lean, -3.5), (lean, 3.5), pen.colours.text, 1.8)


def bookmark(pen: Pen) -> None:
    flag = [(-4, -6), (4, -6), (4, 6), (0, 2.5), (-4, 6)]
    pen.polygon(flag, pen.colours.accent, pen.colours.panel)


def cover(pen: Pen, box: Box) -> None:
    """Hide what lies in `box` under hatching."""
    pen.box(box, pen.colours.section)
    pen.hatch(box)


def drift_sample(pen: Pen) -> None:
    """Draw a small piece of the drift lane, with a peak that passes both rings."""
    for band, ink in enumerate(drift_colours(pen.colours)):
        half = 14 / (1 + 2 * band)
        pen.box((-half, 4 - 8 * band, 2 * half, 8), ink)


def advice_sample(pen: Pen) -> None:
    """Draw a small piece of the advice lane."""
    for place, verdict in enumerate((Verdict.MAY_LEAVE, Verdict.STAY, Verdict.RETURN_NOW)):
        box = (10 * place - 15, 10, 10, -20 * HEIGHTS[verdict])
        pen.box(box, advice_colour(pen.colours, verdict))
