"""The weather's arrows round a compass ring."""

import math

from agent.watchkeeping.readings import Readings, turn

from ..canvas import Pen, polar
from ..symbols import force_arrow


def sources(readings: Readings) -> dict[str, float]:
    """The bearing that each kind of weather acts from."""
    return {
        "wind": readings.now("wind_from"),
        "waves": readings.now("waves_from"),
        "current": readings.now("current_to") + 180,
    }


def draw_forces(pen: Pen, readings: Readings, radius: float, up: float = 0.0) -> None:
    """Arrows outside a ring about the origin, pointing the way that the weather pushes."""
    for kind, bearing in _spread(sources(readings), math.degrees(17 / (radius + 18))).items():
        with pen.at(*polar(radius + 18, bearing - up), bearing - up, 0.85):
            force_arrow(pen, kind, pen.colours.neutral)


def _spread(bearings: dict[str, float], least: float) -> dict[str, float]:
    """`bearings` with the later ones moved aside where their arrows would cover an earlier one."""
    placed: dict[str, float] = {}
    for name, bearing in bearings.items():
        tries = (bearing + least * step / 4 for n in range(13) for step in (n, -n))
        placed[name] = next(
            each
            for each in tries
            if all(abs(turn(other, each)) >= least for other in placed.values())
        )
    return placed
