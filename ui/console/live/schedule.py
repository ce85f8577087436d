"""The instructor's list of the events that are active or pending, each with a way to end it."""

from functools import partial

from PySide6.QtGui import QMouseEvent

from agent.watchkeeping.drill import PlannedEvent
from agent.watchkeeping.units import duration_text
from dpsim.scenario.events import Transient
from dpsim.scenario.schedule import ALWAYS
from weather_data.clock import SECOND

from ..drawing.pen import Box, Pen
from ..drawing.pictures import Listing
from ..models.live import Live

REFUSED = "Nothing was changed"  # the title of the error, if the run cannot take a change
_BUTTON_WIDTH = 52


class ScheduleList(Listing):
    ROW = 34
    min_size = (210, 5 * ROW + 4)
    _double_click = False

    def depends_on(self) -> object:
        shown = self.isVisible() and isinstance(self.console.session, Live)
        return shown and (self.console.revision, self.console.live.setup.scenario)

    def draw(self, pen: Pen, width: float, height: float) -> None:
        pen.box((0.5, 0.5, width - 1, height - 1), pen.colours.section, pen.colours.divider, 4)
        entries = self.console.drill.planned
        if not entries:
            pen.placeholder(width, height, "Nothing is pending or active")
        for box, entry in self.rows(pen, (8, 2, width - 20, height - 4), entries):
            self._draw_entry(pen, box, entry)

    def _draw_entry(self, pen: Pen, box: Box, entry: PlannedEvent) -> None:
        (left, top, width, height), colours, drill = box, pen.colours, self.console.drill
        active = entry.start <= drill.next_tick
        fading = active and isinstance(entry.event, Transient) and entry.event.cut_short
        can_end = entry.event is not None and not fading
        room = width - (_BUTTON_WIDTH + 4) * can_end
        state = "Dying away" if fading else _state(entry, drill.next_tick)
        pen.text((left, top + 2, room, 16), entry.name, 12, bold=active)
        ink = colours.warning_text if active else colours.muted
        pen.text((left, top + 17, room, 15), state, 11, ink)
        if can_end:
            face = (left + width - _BUTTON_WIDTH, top + 6, _BUTTON_WIDTH, height - 12)
            end = partial(self.console.attempt, REFUSED, partial(drill.end, entry))
            self.draw_button(pen, face, "End" if active else "Cancel", end)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._double_click = True

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        # The second half of a double click would end the event that has moved up into this row.
        if not self._double_click:
            super().mouseReleaseEvent(event)
        self._double_click = False


def _state(entry: PlannedEvent, now: int) -> str:
    def time_to(tick: int) -> str:
        return duration_text(-((now - tick) // SECOND) * SECOND)  # in whole seconds, rounded up

    if entry.start > now:
        return f"Pending, in {time_to(entry.start)}"
    if entry.start == -ALWAYS:
        return "Active throughout"
    return "Active until ended" if entry.stop == ALWAYS else f"Active, {time_to(entry.stop)} left"
