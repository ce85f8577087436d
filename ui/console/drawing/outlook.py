"""What simulating ahead adds to the position plot: the risk on each heading, and the footprint."""

from itertools import groupby

import numpy as np

from ..models.look_ahead import Outlook
from .pen import RIGHT, Colour, Pen, Point, faded, polar
from .symbols import placed

RISK_BAND = 14  # design pixels outside the compass, which a risk of 100% fills
_THINNEST = 2.5  # design pixels, for no risk at all
_AGED = 0.4  # the opacity of an answer that is no longer fresh


def _inks(pen: Pen, aged: bool) -> tuple[Colour, Colour]:
    """Return the colours for a risk within the cap and for one above it."""
    opacity = _AGED if aged else 0.85
    return faded(pen.colours.good, opacity), faded(pen.colours.warning, opacity)


def draw_risk_ring(pen: Pen, outlook: Outlook, radius: float, aged: bool) -> None:
    """Draw a band outside `radius` that is the thicker, the higher the risk on that heading.

    It is left out over headings that the job does not allow. A dot marks the suggested heading.
    """
    if (ring := outlook.ring) is None:
        return
    inks, half_step, inner = _inks(pen, aged), 180 / len(ring.headings), radius + 1

    def outer(heading: float) -> Point:
        thickness = _THINNEST + (RISK_BAND - _THINNEST) * ring.at(heading % 360)
        return polar(inner + thickness, heading)

    def kind(index: int) -> tuple[bool, bool]:
        return ring.allowed[index], ring.risks[index] > outlook.advice.cap

    for (allowed, risky), indices in groupby(range(len(ring.headings)), kind):
        if allowed:
            arc = [ring.headings[index] for index in indices]
            arc = [arc[0] - half_step, *arc, arc[-1] + half_step]
            pen.polygon([*map(outer, arc), *(polar(inner, h) for h in reversed(arc))], inks[risky])
    if (suggestion := outlook.remedy.suggestion) and suggestion.turn and not aged:
        pen.circle(polar(inner + 3, suggestion.heading), 5.5, pen.colours.accent, pen.colours.panel)


def draw_footprint(pen: Pen, outlook: Outlook, radius: float, scale: float, aged: bool) -> None:
    """Outline where she is expected to stay, at `scale` pixels a metre and within `radius`."""
    if footprint := outlook.footprint:
        outline = placed(np.array(footprint.east), np.array(footprint.north), radius, scale)
        ink = pen.colours.neutral
        pen.polygon(outline, faded(ink, 0.05 if aged else 0.13), faded(ink, _AGED), 1)


def draw_legend(pen: Pen, outlook: Outlook, corner: Point, age: str) -> None:
    """Say what the band and the outline mean, above and to the left of `corner`."""
    colours, (right, top) = pen.colours, corner
    entries: list[tuple[str, Colour]] = []
    if outlook.footprint:
        entries.append(("Expected footprint", faded(colours.neutral, _AGED)))
    if ring := outlook.ring:
        cap, inks = outlook.advice.cap, _inks(pen, bool(age))
        if max(ring.risks) > cap:
            entries.append((f"Risk over {100 * cap:g}%", inks[1]))
        if min(ring.risks) <= cap:
            entries.append(("Low risk", inks[0]))
    for words, ink in entries:
        top -= 14
        pen.box((right - 10, top + 4, 10, 6), ink)
        pen.text((right - 124, top, 110, 14), words, 10, colours.muted, RIGHT)
    if age and entries:
        pen.text((right - 110, top - 15, 110, 14), age, 11, colours.warning_text, RIGHT)
