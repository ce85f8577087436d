"""The Help window: the keys, and what the card, the alerts and the timeline mean."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QWidget

from agent.advice.verdict import Verdict
from agent.bridge.limits import Priority
from agent.drift import HORIZON
from agent.watchkeeping.alerts import ESCALATION, SILENCE
from agent.watchkeeping.wording import FAULTS_NOTE

from ..drawing.controls import button, column, row
from ..drawing.pen import RIGHT, Pen
from ..drawing.pictures import Picture
from ..drawing.symbols import alert_sign, verdict_colours, verdict_sign
from ..drawing.theme import Theme
from ..models.console import Console
from ..models.following import Following
from ..replay import marks
from .desk import Slot

_PAGE_SIZE = (900, 450)  # design pixels
_KEY_COLUMNS = 3


class Term(NamedTuple):
    """A term and its meaning. `sign` draws its symbol about the origin."""

    name: str
    meaning: str
    sign: Callable[[Pen], None] | None = None


def _verdict(verdict: Verdict, meaning: str) -> Term:
    def sign(pen: Pen) -> None:
        ground, ink = verdict_colours(pen.colours, verdict)
        pen.box((-14, -14, 28, 28), ground, radius=4)
        verdict_sign(pen, (0, 0), 20, verdict, ground, ink)

    return Term(verdict.text.upper(), meaning, sign)


def _alert(priority: Priority, meaning: str) -> Term:
    sign = partial(alert_sign, centre=(0, 0), size=22, priority=priority)
    return Term(priority.name.capitalize(), meaning, sign)


# fmt: off
def _card(circle: float) -> list[Term]:
    return [
        _verdict(Verdict.MAY_LEAVE, f"The vessel will very probably stay within {circle:g} m for "
                 f"{HORIZON} minutes, and you are called if that changes. {FAULTS_NOTE}"),
        _verdict(Verdict.STAY, "The risk is too high, or another condition of leave is not met. "
                 "The card says which."),
        _verdict(Verdict.RETURN_NOW, "Leave has just been withdrawn. Come back to the desk."),
        _verdict(Verdict.NO_ADVICE, "A reading is missing or cannot be believed, the situation is "
                 "unfamiliar, or the advisor has stopped. Keep the watch yourself."),
        Term("Risk", f"The chance that the vessel drifts {circle:g} m or more from her setpoint "
              f"in the next {HORIZON} minutes."),
        Term("Certainty", "How sure it is that this advice is the right one. Low certainty means "
              "that leave may soon be withdrawn, or that it will soon be given."),
        Term("Why", "The past situations that are most like this one, and how many of them "
              f"passed {circle:g} m."),
    ]


def _real_ship(circle: float) -> list[Term]:
    return [
        _verdict(Verdict.WOULD_ALLOW_LEAVE, "In replay only: here a simulated vessel would have "
                 "got leave. The card, timeline and scorecard all show what would have been."),
        Term("No leave", "The model has never been proved on a real ship. Live, the card says "
              "stay however low the risk is."),
        Term("So far", f"How often this ship has passed {circle:g} m, beside how often the "
              "forecast expected her to."),
        Term("No data", "The ship does not send or record this. That raises no alert, but a "
              "sensor that falls silent does."),
        Term("Setpoint", "Live, you set it with F2, and it stays until you set it again. The "
              "console only listens, and gives no order to the ship."),
    ]


def _followed_ship(circle: float) -> list[Term]:
    """The card of a ship that is followed live, on which there is never any leave."""
    card, ship = ({each.name: each for each in page(circle)} for page in (_card, _real_ship))
    return [
        _verdict(Verdict.STAY, "The model has never been proved on a real ship, so the card says "
                 "stay however low the risk is."),
        _verdict(Verdict.NO_ADVICE, "There is no setpoint, the feed has stalled, a reading cannot "
                 "be believed, or the first hour on station has not passed."),
        card["Risk"],
        Term("Certainty", "How sure it is that the forecast is right."),
        card["Why"],
        *(ship[term] for term in ("So far", "No data", "Setpoint")),
    ]


def _orders(circle: float) -> list[Term]:
    return [
        Term("What would help", "The card names the best action. Its button, or F8, puts that up "
              "for you to confirm. An answer that is not fresh is dimmed and gives its age."),
        Term("Risk ring", "The band round the compass is the risk on each heading: thin and green "
              "where it allows leave, and thicker and orange the higher it is."),
        Term("Footprint", f"The grey outline is where she is expected to stay for {HORIZON} "
              "minutes, nine times out of ten."),
        Term("After a failure", f"The seconds that she would take to pass {circle:g} and "
              f"{2 * circle:g} m after her worst single failure, and after a blackout."),
        Term("Orders", "In a live run, press a button under the plot, or click the compass, the "
              "plot, a thruster or a sensor. Enter confirms the order and Esc cancels it."),
        Term("References", "Where each puts her from the setpoint, and its weight in the position "
              "in use. One that is in doubt and differs is a diamond on the plot."),
    ]


def _alerts(_: float) -> list[Term]:
    return [
        _alert(Priority.ALARM, "Act now. It sounds three high beeps."),
        _alert(Priority.WARNING, "Attend now. It sounds two lower beeps, and becomes an alarm if "
               f"it is not acknowledged within {ESCALATION:g} seconds."),
        _alert(Priority.CAUTION, "Be aware. It makes no sound and needs no acknowledgement."),
        Term("Rectified", "The cause has gone. The alert leaves the list once it is acknowledged.",
              partial(alert_sign, centre=(0, 0), size=22, priority=Priority.WARNING, ticked=True)),
        Term("Acknowledge", "Stops the first alert flashing and sounding. A click on an alert "
              "acknowledges that one."),
        Term("Silence", f"Stops the sound for {SILENCE:g} seconds. A new alert still sounds, and "
              "so does a warning that becomes an alarm."),
        Term("Recall", "A rising chime, and then a siren, calls you back when you are away."),
        Term("No sound", "The audio device is missing or has stopped. A muted speaker does not "
              "show: test the recall tone before you leave."),
    ]


def _timeline(circle: float) -> list[Term]:
    return [
        Term("Drift", "The largest drift in each column, so no zoom hides a peak. It changes "
              f"colour at {circle:g} and {2 * circle:g} m.", marks.drift_sample),
        Term("Advice", "Low for may leave, taller for stay, and full height for return now.",
              marks.advice_sample),
        Term("Wrong advice", f"A “may leave” that a drift of {circle:g} m followed "
              f"within {HORIZON} minutes. It is marked while the outcome is shown.", marks.miss),
        Term("Outcome hidden", "What comes after the cursor is covered until you show the "
              "outcome.", partial(marks.cover, box=(-14, -11, 28, 22))),
        Term("Bookmark", "A moment that you have noted.", marks.bookmark),
        Term("Events", "The scenario's squalls, faults and changes."),
        Term("Actions", "What the operator and the instructor did, once a journal is open. Rest "
              "the pointer on a mark to read all that happened there."),
        Term("Review", "A list of the log's incidents, days and weeks, and plots of any channels. "
              "Click a heading to sort, and a row to go there."),
        Term("Mouse", "Click to go to a time, drag to pan, and turn the wheel to zoom. Drag the "
              "cursor to scrub. Drag with the right button to select."),
    ]
# fmt: on


class Legend(Picture):
    """A page of terms. `entries` gives them for the radius of the watch circle (m)."""

    min_size = _PAGE_SIZE

    def __init__(
        self, console: Console, theme: Theme, entries: Callable[[float], list[Term]]
    ) -> None:
        super().__init__(console, theme)
        self._entries = entries

    def depends_on(self) -> object:
        return self.console.session.circle

    def draw(self, pen: Pen, width: float, height: float) -> None:
        entries = self._entries(self.console.session.circle)
        step, wide = (height - 16) / len(entries), width - 220
        for index, (term, meaning, sign) in enumerate(entries):
            middle = 8 + (index + 0.5) * step
            if sign:
                with pen.at(32, middle):
                    sign(pen)
            pen.text((60, middle - 12, 132, 24), term, 15, bold=True)
            tall = min(pen.height(meaning, wide, 15), step)
            pen.paragraph((200, middle - tall / 2, wide, tall), meaning, 15, pen.colours.neutral)


class KeyList(Picture):
    """A page with each action of the `menus` that has a key. Those not now on offer are dimmed."""

    min_size = _PAGE_SIZE

    def __init__(self, console: Console, theme: Theme, menus: dict[str, list[QAction]]) -> None:
        super().__init__(console, theme)
        self._rows: list[str | QAction] = []
        for title, actions in menus.items():
            self._rows += [title, *(each for each in actions if not each.shortcut().isEmpty())]

    def depends_on(self) -> object:
        return self.console.session

    def draw(self, pen: Pen, width: float, height: float) -> None:
        colours, wide = pen.colours, width / _KEY_COLUMNS
        room = len(self._rows) // _KEY_COLUMNS + 2  # rows in a column, with some to spare
        step, place = (height - 16) / room, 0
        for each in self._rows:
            if isinstance(each, str) and place % room == room - 1:
                place += 1  # a heading stays with its first entry
            across, down = divmod(place, room)
            left, top = 12 + across * wide, 8 + down * step
            place += 1
            if isinstance(each, str):
                pen.text((left, top, wide, step), each, 13, colours.accent, bold=True)
                continue
            ink = None if each.isEnabled() else colours.muted
            native = QKeySequence.SequenceFormat.NativeText
            keys = ", ".join(key.toString(native) for key in each.shortcuts())
            used = pen.text((left, top, wide - 28, step), keys, 12, ink, RIGHT, True)
            pen.text((left, top, wide - 36 - used, step), each.text().rstrip("."), 12, ink)


class HelpWindow(QDialog):
    """The pages as tabs. The desk can be worked while it is open."""

    def __init__(
        self, window: QWidget, console: Console, theme: Theme, menus: dict[str, list[QAction]]
    ) -> None:
        super().__init__(window)
        self.setWindowTitle("Help")
        self._theme = theme
        legends = {
            "The card": _card,
            "Acting": _orders,
            "Alerts": _alerts,
            "The timeline": _timeline,
            "A real ship": _real_ship,
        }
        if isinstance(console.session, Following):
            legends = {"The card": _followed_ship, "Alerts": _alerts}
        self.pages = Slot(
            [("Keys", KeyList(console, theme, menus))]
            + [(title, Legend(console, theme, entries)) for title, entries in legends.items()]
        )
        self.pages.tabs.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # the arrow keys turn the pages
        closing = row(1, button("Close", self.close))
        self.setLayout(column(self.pages, closing, spacing=8, margins=(8, 8, 8, 8)))

    def bring_up(self) -> None:
        """Show the window in front, at a size that suits the desk's present scale."""
        if self.isHidden():
            self.resize(self._theme.px(_PAGE_SIZE[0] + 20), self._theme.px(_PAGE_SIZE[1] + 84))
        self.show()
        self.activateWindow()
