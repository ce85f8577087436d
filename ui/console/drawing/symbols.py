"""Symbols that several panels share. Each state has its own shape as well as its colour."""

import math

import numpy as np
from PySide6.QtGui import QPainterPath

from agent.advice.verdict import Verdict
from agent.bridge.limits import Priority
from agent.watchkeeping.readings import Readings
from weather_data.angles import signed

from .pen import Colour, Dashed, Pen, Point, polar
from .theme import Palette

_TICK = [(-5, 0.5), (-1.5, 4), (5, -3.5)]
_TRIANGLE = [(0, -10), (11, 9), (-11, 9)]


def verdict_colours(colours: Palette, verdict: Verdict) -> tuple[str, str]:
    """Return the background and text colours of a verdict. "Stay" is not an alert, so not red."""
    return {
        Verdict.MAY_LEAVE: (colours.good, colours.on_good),
        Verdict.WOULD_ALLOW_LEAVE: (colours.accent, colours.panel),
        Verdict.STAY: (colours.stay, colours.panel),
        Verdict.RETURN_NOW: (colours.alarm, colours.on_alarm),
        Verdict.NO_ADVICE: (colours.disabled, colours.text),
    }[verdict]


def verdict_sign(
    pen: Pen, centre: Point, size: float, verdict: Verdict, ground: str, ink: str
) -> None:
    """Draw the verdict's symbol: a ticked disc, a barred octagon, a triangle or a broken ring."""
    with pen.at(*centre, zoom=size / 20):
        if verdict is Verdict.MAY_LEAVE:
            pen.circle((0, 0), 10, ink)
            pen.curve(_TICK, ground, 2.2)
        elif verdict is Verdict.STAY:
            pen.polygon([polar(10.6, 22.5 + 45 * corner) for corner in range(8)], ink)
            pen.box((-5.5, -1.4, 11, 2.8), ground, radius=0.6)
        elif verdict is Verdict.RETURN_NOW:
            pen.polygon(_TRIANGLE, ink, ink)
            _exclamation(pen, ground, 2)
        else:
            pen.circle((0, 0), 9.2, None, Dashed(ink), 1.4)
            pen.line((-4, 4), (4, -4), ink, 1.6)


def _exclamation(pen: Pen, colour: Colour, y: float) -> None:
    pen.box((-1.1, y - 6, 2.2, 7), colour, radius=0.8)
    pen.circle((0, y + 3.8), 1.3, colour)


def alert_sign(
    pen: Pen, centre: Point, size: float, priority: Priority, lit: bool = True, ticked: bool = False
) -> None:
    """Draw a triangle for an alarm, a circle for a warning, or a square for a caution.

    It is filled when `lit`, and `ticked` shows that the cause has been rectified.
    """
    colour, ink = pen.colours.of(priority)
    fill, ink = (colour, ink) if lit else (None, colour)
    with pen.at(*centre, zoom=size / 20):
        if priority is Priority.ALARM:
            pen.polygon(_TRIANGLE, fill, colour, 1.2)
        elif priority is Priority.WARNING:
            pen.circle((0, 0), 9.4, fill, colour, 1.2)
        else:
            pen.box((-8.5, -8.5, 17, 17), fill, colour, 2)
        low = 2 if priority is Priority.ALARM else 0.4
        if ticked:
            with pen.at(0, 1.5 * low, zoom=0.75):
                pen.curve(_TICK, ink, 2.4)
        else:
            _exclamation(pen, ink, low)


def tick_sign(pen: Pen, centre: Point, size: float, colour: Colour) -> None:
    with pen.at(*centre, zoom=size / 12):
        pen.curve(_TICK, colour, 2)


def pointer(length: float) -> QPainterPath:
    """Return an arrowhead that points up, to stand for a vessel whose hull is not known."""
    x, y = length / 8, length / 2
    path = QPainterPath()
    path.moveTo(0, -y)
    for corner in (x, y), (0, 0.7 * y), (-x, y), (0, -y):
        path.lineTo(*corner)
    return path


def hull(length: float, breadth: float) -> QPainterPath:
    """Return a ship's outline with midships at the origin and the bow up."""
    x, y = breadth / 2, length / 2
    path = QPainterPath()
    path.moveTo(0, -y)
    path.cubicTo(0.7 * x, -0.85 * y, x, -0.6 * y, x, -0.3 * y)
    path.lineTo(x, 0.92 * y)
    path.quadTo(x, y, 0.7 * x, y)
    path.lineTo(-0.7 * x, y)
    path.quadTo(-x, y, -x, 0.92 * y)
    path.lineTo(-x, -0.3 * y)
    path.cubicTo(-x, -0.6 * y, -0.7 * x, -0.85 * y, 0, -y)
    return path


def placed(east: np.ndarray, north: np.ndarray, radius: float, scale: float) -> list[Point]:
    """Convert metres to pixels at `scale`. A point beyond `radius` pixels is drawn at that."""
    fit = np.minimum(scale, radius / np.maximum(np.hypot(east, north), 1e-6))
    return list(zip(np.ravel(east * fit).tolist(), np.ravel(-north * fit).tolist(), strict=True))


def watch_rings(pen: Pen, circle: float, outer: float | None, scale: float) -> None:
    """Draw the setpoint, the watch `circle` and an `outer` ring (m), at `scale` pixels a metre."""
    colours = pen.colours
    for metres, ink, bearing in (circle, Dashed(colours.warning), 125), (outer, colours.alarm, 140):
        if metres:
            pen.circle((0, 0), metres * scale, None, ink, 1.3)
            if circle * scale > 35:
                pen.label(polar(metres * scale + 14, bearing), f"{metres:g} m", 11, colours.neutral)
    arm = min(9, circle * scale / 5 + 2)
    pen.line((-arm, 0), (arm, 0), colours.neutral)
    pen.line((0, -arm), (0, arm), colours.neutral)


def force_arrow(pen: Pen, kind: str, colour: Colour) -> None:
    """Draw the arrow of "wind", "waves" or "current" at the origin, 24 long and pointing down."""
    if kind == "wind":
        pen.polygon([(0, 12), (-6, 0), (6, 0)], colour)
        pen.line((0, 0), (0, -11), colour, 2.4)
    elif kind == "waves":
        pen.polygon([(0, 12), (-6, 2), (6, 2)], colour)
        for y in (-3, -9):
            crest = QPainterPath()
            crest.moveTo(-7, y)
            crest.cubicTo(-2, y - 5, 2, y + 5, 7, y)
            pen.path(crest, None, colour, 1.8)
    else:
        for y in (-10, -3, 4):
            pen.curve([(-6, y), (0, y + 6), (6, y)], colour, 2)


def sources(readings: Readings) -> dict[str, float]:
    """Return the bearing that wind, waves and current each come from, in degrees, if known."""
    bearings = {
        "wind": readings.now("wind_from"),
        "waves": readings.now("waves_from"),
        "current": readings.now("current_to") + 180,
    }
    return {kind: bearing for kind, bearing in bearings.items() if math.isfinite(bearing)}


def upward(readings: Readings, head_up: bool) -> float:
    """Return the bearing at the top of a plot: the heading if wanted and known, or else north."""
    return readings.now("heading") if head_up and not readings.lacks("heading") else 0.0


def draw_forces(pen: Pen, readings: Readings, radius: float, up: float = 0.0) -> None:
    """Draw the weather's arrows outside a ring of `radius`, pointing the way that each pushes.

    `up` is the bearing at the top of the screen, in degrees.
    """
    for kind, bearing in _spread(sources(readings), math.degrees(17 / (radius + 18))).items():
        with pen.at(*polar(radius + 18, bearing - up), bearing - up, 0.85):
            force_arrow(pen, kind, pen.colours.neutral)


def _spread(bearings: dict[str, float], least: float) -> dict[str, float]:
    """Move later bearings aside until all are `least` degrees apart, so arrows do not overlap."""
    placed: dict[str, float] = {}
    for name, bearing in bearings.items():
        tries = (bearing + least * step / 4 for n in range(13) for step in (n, -n))
        placed[name] = next(
            each
            for each in tries
            if all(abs(signed(each - other)) >= least for other in placed.values())
        )
    return placed
