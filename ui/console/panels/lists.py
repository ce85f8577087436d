"""The lists of bookmarks and journal actions in replay. A click on a row jumps to its time."""

from functools import partial
from typing import NamedTuple

from weather_data import clock

from ..drawing.pen import RIGHT, Pen
from ..drawing.pictures import Listing
from ..models.replay import Replay


class Note(NamedTuple):
    tick: int
    text: str
    aside: str = ""


class NoteList(Listing):
    """A list of timed notes. Subclasses give the `notes`, and the text to show when `empty`."""

    min_size = (400, 72)
    replay_only = True
    empty = ""

    def notes(self, replay: Replay) -> list[Note]:
        raise NotImplementedError

    def depends_on(self) -> object:
        return self.isVisible() and self.console.revision

    def draw(self, pen: Pen, width: float, height: float) -> None:
        replay, colours = self.console.session, pen.colours
        if not isinstance(replay, Replay):
            return
        if self.console.past_hidden:
            pen.placeholder(width, height, "Hidden until the outcome is shown")
            return
        notes = self.notes(replay)
        if not notes:
            pen.paragraph(
                (24, height / 2 - 24, width - 48, 44), self.empty, 13, colours.muted, True
            )
        for box, note in self.rows(pen, (12, 0, width - 26, height), notes):
            left, top, wide, high = box
            if note.tick == replay.tick:
                pen.box((left - 6, top, wide + 8, high), colours.accent_faint, radius=3)
            pen.text((left, top, 124, high), clock.to_text(note.tick), 12, colours.accent)
            used = pen.text(box, note.aside, 12, None, RIGHT, True)
            pen.text((left + 128, top, wide - used - 136, high), " ".join(note.text.split()), 13)
            self.on_click(box, partial(replay.jump, note.tick))


class BookmarkList(NoteList):
    title = "Bookmarks"
    empty = "Press B to bookmark this moment, or to edit its bookmark."

    def notes(self, replay: Replay) -> list[Note]:
        return [Note(tick, note) for tick, note in replay.bookmarks.notes.items()]


class ActionList(NoteList):
    title = "Actions"
    empty = "Open a journal from the File menu to see what the operator did, and how quickly."

    def notes(self, replay: Replay) -> list[Note]:
        return [Note(action.tick, action.text, action.response_text) for action in replay.actions]
