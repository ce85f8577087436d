"""What would follow a failure: the rule's verdict, and how fast she would drift off."""

from typing import TYPE_CHECKING

import numpy as np

from ..drawing.pen import RIGHT, Box, Pen
from ..drawing.pictures import NO_VESSEL, Picture
from ..drawing.symbols import hull, upward, watch_rings

if TYPE_CHECKING:
    from agent.whatif.results import DriftOff

_REACH = 2.5  # radii of the watch circle, from the setpoint to the edge of the plot
_ROW = 20
_CELL = 58  # the width for the seconds to one ring
_DISAGREES = "But in the simulation she leaves the circle."


class FailurePanel(Picture):
    title = "After a failure"
    min_size = (400, 140)

    def depends_on(self) -> object:
        console, assistance = self.console, self.console.assistance
        turned = console.readings and round(upward(console.readings, console.preferences.head_up))
        return self.isVisible() and (assistance.outlook, assistance.age, turned)

    def draw(self, pen: Pen, width: float, height: float) -> None:
        assistance, readings, colours = self.console.assistance, self.console.readings, pen.colours
        outlook = assistance.outlook
        if self.console.session.vessel.unknown:
            pen.placeholder(width, height, NO_VESSEL)
            return
        if outlook is None or readings is None:
            note = "Nothing has been simulated yet" if assistance.disclosed else "Switched off"
            if not self.console.session.LOOKS_AHEAD:
                note = "This is not simulated on a ship's live feed"
            pen.placeholder(width, height, note)
            return
        after, radius = outlook.after_failure, min(height - 12, 0.36 * width) / 2
        left = 2 * radius + 24
        room = width - left - 12
        verdict, holds = after.verdict, after.holds
        if holds and after.worst and after.worst.seconds_to_rings[0] is not None:
            verdict, holds = f"{verdict} {_DISAGREES}", False
        ink = colours.warning_text if holds is False else colours.text
        top = 8 + pen.paragraph((left, 4, room, height - 4 * _ROW - 8), verdict, 13, ink)
        tracks = [
            (track, line)
            for track, line in ((after.worst, colours.accent), (after.blackout, colours.neutral))
            if track
        ]
        if not tracks:
            pen.text((left, top, room, _ROW), "No drift-off can be simulated.", 12, colours.muted)
            return
        circle = outlook.advice.watch_circle
        self._row(pen, (left, top, room, _ROW), "Time to", f"{circle:g} m", f"{2 * circle:g} m")
        for track, line in tracks:
            top += _ROW
            pen.line((left, top), (left + room, top), colours.divider)
            pen.line((left, top + _ROW / 2), (left + 12, top + _ROW / 2), line, 2)
            times = ("holds" if s is None else f"{s:.0f} s" for s in track.seconds_to_rings)
            box = (left + 17, top, room - 17, _ROW)
            self._row(pen, box, track.failure, *times, muted=False)
        if assistance.age:
            pen.text((left, top + _ROW, room, _ROW), assistance.age, 12, colours.warning_text)
        with pen.at(12 + radius, 2 + radius):
            pen.circle((0, 0), radius, colours.section, colours.frame)
            watch_rings(pen, circle, 2 * circle, radius / (_REACH * circle))
            with pen.at(0, 0, -upward(readings, self.console.preferences.head_up)):
                pen.label((0, 7 - radius), "N", 10, colours.muted)
                for track, line in reversed(tracks):
                    self._track(pen, track, line, radius, circle)

    def _row(self, pen: Pen, box: Box, name: str, *cells: str, muted: bool = True) -> None:
        left, top, width, height = box
        size, ink = (11, pen.colours.muted) if muted else (13, pen.colours.text)
        room = width - len(cells) * _CELL
        pen.text((left, top, room + 10, height), name, size, ink)
        for index, cell in enumerate(cells):
            place = (left + room + index * _CELL, top, _CELL, height)
            pen.text(place, cell, size, ink, RIGHT, not muted)

    def _track(self, pen: Pen, track: DriftOff, line: str, radius: float, circle: float) -> None:
        """Draw the track as far as the outer ring, with the hull as she would lie at its end."""
        east, north = np.array(track.east), np.array(track.north)
        distance = np.hypot(east, north)
        last = next(iter(np.flatnonzero(distance > 2 * circle)), len(distance) - 1)
        scale = radius / np.maximum(_REACH * circle, distance * _REACH / 2.1)
        points = list(zip(east * scale, -north * scale, strict=True))[: last + 1]
        pen.curve(points, line, 1.6)
        with pen.at(*points[-1], track.heading[last]):
            pen.path(hull(20, 7), pen.colours.panel, line, 1.2)
