"""The operator's controls: a row of buttons, and the form in which each order is confirmed."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from agent.advice import percents
from agent.watchkeeping import orders
from agent.watchkeeping.orders import Orders, Proposal
from agent.watchkeeping.readings import Readings
from dpsim.scenario import HeadingChange, SetpointChange
from dpsim.settings import validate
from weather_data import InputError

from ..drawing.controls import Choice, ErrorLabel, NumberField, Styled, button, column, label, row
from ..drawing.theme import Theme
from ..models.console import Console

_LONGEST_MOVE = 999.0  # m north or east in one order
_SPEED_RANGE = 0.01, 1.5  # m/s, as `SetpointChange` takes it
_CONFIRM_KEYS = Qt.Key.Key_Return, Qt.Key.Key_Enter
# While the form has the focus, these keys are its own and not the menus' shortcuts.
_OWN_KEYS = Qt.Key.Key_Escape, Qt.Key.Key_Up, Qt.Key.Key_Down


class Control(NamedTuple):
    """One of the operator's controls, as the buttons and the menu offer it."""

    title: str
    purpose: str
    key: str
    proposal: Callable[[Readings], Proposal]


CONTROLS = (
    Control("Setpoint", "Move the setpoint", "F2", orders.move),
    Control("Heading", "Set a heading, or weathervane", "F3", orders.turn),
    Control("Gain", "Choose the gain", "F4", orders.choose_gain),
    Control("Thrusters", "Stop or restart a thruster", "F5", orders.switch_thrusters),
    Control("Sensors", "Deselect or reselect a sensor", "F6", orders.switch_sensors),
)


class OrderBar(QWidget):
    """A button for each of the `CONTROLS`."""

    def __init__(self, console: Console) -> None:
        super().__init__()
        self.buttons = {
            each.title: button(
                each.title,
                partial(console.orders.propose, each.proposal),
                "small",
                f"{each.purpose} ({each.key})",
            )
            for each in CONTROLS
        }
        parts = label("Orders", "heading"), *self.buttons.values()
        self.setLayout(row(*parts, spacing=5, margins=(11, 2, 9, 7)))
        console.changed.observe(lambda: self.setEnabled(console.orders.available))


class OrderForm(Styled):
    """Shows the proposed order in words, with what follows from it, until it is confirmed.

    It is no dialog, so the instruments stay in view and alerts can be answered meanwhile.
    """

    def __init__(self, console: Console, theme: Theme) -> None:
        super().__init__("order")
        self.console = console
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.title = label(role="heading")
        self.choice = Choice(theme)
        self.choice.setAccessibleName("Order")
        self.choice.setMaxVisibleItems(16)
        self.heading = NumberField(0, 360, 0, "°")
        self.heading.setWrapping(True)
        self.north, self.east = (NumberField(-_LONGEST_MOVE, _LONGEST_MOVE, 1, "m") for _ in "ne")
        self.speed = NumberField(*_SPEED_RANGE, 2)
        self.speed.setSingleStep(0.05)
        self._turn = self._labelled({"Heading": self.heading})
        self._move = self._labelled({"North": self.north, "East": self.east, "Speed": self.speed})
        self.words, self.note = label(role="title", wrap=True), label(wrap=True)
        self.error = ErrorLabel()
        self.cancel = button("Cancel", self._close, tip="Give no order (Esc)")
        self.confirm = button("Confirm", self._confirm, tip="Give this order (Enter)")
        self.confirm.setDefault(True)
        self._options: list[Orders] = []
        self._origin = 0.0, 0.0  # the setpoint that a move counts from
        self._factor = 1.0  # converts m/s to the operator's unit

        fields = row(self.choice, self._turn, self._move, 1, spacing=10)
        answers = row(1, self.cancel, self.confirm, spacing=8)
        parts = self.title, fields, self.words, self.note, self.error, 1, answers
        self.setLayout(column(*parts, spacing=6, margins=(13, 8, 10, 9)))
        self.choice.currentIndexChanged.connect(self._amend)
        console.orders.proposed.observe(self._open)
        console.changed.observe(self._refresh)

    def _labelled(self, fields: dict[str, NumberField]) -> QWidget:
        group = QWidget()
        for name, field in fields.items():
            field.setAccessibleName(name)
            field.setKeyboardTracking(True)
            field.valueChanged.connect(self._amend)
        parts = (part for name, field in fields.items() for part in (label(name), field))
        group.setLayout(row(*parts, spacing=6))
        return group

    def _open(self, proposal: Proposal) -> None:
        readings = self.console.readings
        assert readings is not None
        self._options = []  # so that filling in the fields amends nothing
        self.title.setText(f"Order: {proposal.title.lower()}")
        self.choice.clear()
        self.choice.addItems(list(proposal.options))
        self.choice.setVisible(len(proposal.options) > 1)
        first: QWidget = self.choice if len(proposal.options) > 1 else self.confirm
        match self.console.orders.draft:
            case (HeadingChange(heading=float(heading)),):
                self.heading.setValue(heading)
                first = self.heading
            case (SetpointChange() as order,):
                self._fill_move(order, readings)
                first = self.north
        self._options = list(proposal.options.values())
        self._amend()
        self.show()
        first.setFocus(Qt.FocusReason.TabFocusReason)
        if isinstance(first, NumberField):
            first.selectAll()

    def _fill_move(self, order: SetpointChange, readings: Readings) -> None:
        self._origin = readings.setpoint
        north, east = orders.step_of(order, readings)
        self.north.setValue(north)
        self.east.setValue(east)
        self._factor, unit = self.console.preferences.speeds.shown(1.0)
        self.speed.setRange(*(each * self._factor for each in _SPEED_RANGE))
        self.speed.set_unit(unit)
        self.speed.setValue(order.speed * self._factor)

    def _amend(self) -> None:
        """Make the draft say what the fields say."""
        if not self._options:
            return
        draft = self._options[self.choice.currentIndex()]
        turning = moving = False
        self.error.hide()
        match draft:
            case (HeadingChange(heading=float()),):
                draft, turning = (HeadingChange(heading=self.heading.value() % 360),), True
            case (SetpointChange(),):
                draft, moving = self._entered_move(), True
        self._turn.setVisible(turning)
        self._move.setVisible(moving)
        self.console.orders.draft = draft
        self._refresh()

    def _entered_move(self) -> Orders:
        slowest, fastest = _SPEED_RANGE
        values = {
            "north": round(self._origin[0] + self.north.value(), 2),
            "east": round(self._origin[1] + self.east.value(), 2),
            "speed": min(max(round(self.speed.value() / self._factor, 2), slowest), fastest),
        }
        try:
            return (validate(values, SetpointChange, "The setpoint"),)
        except InputError as error:
            self.error.tell(error)
            return ()

    def _refresh(self) -> None:
        desk, readings = self.console.orders, self.console.readings
        if desk.proposal is None or not desk.available or readings is None:
            if not self.isHidden():
                self._close()
            return
        self.confirm.setEnabled(bool(desk.draft))
        self.words.setText(f"{orders.in_words(desk.draft, readings)}?" if desk.draft else "")
        self.note.setText(self._consequence(desk.draft, readings) if desk.draft else "")

    def _consequence(self, draft: Orders, readings: Readings) -> str:
        note, assistance = orders.consequence(draft, readings), self.console.assistance
        match draft, assistance.outlook:
            case (HeadingChange(heading=float(heading)),), outlook if outlook and outlook.ring:
                risk = percents.risk(outlook.ring.at(heading), outlook.advice.cap)
                return note if assistance.age else f"{note} Risk on that heading: {risk}."
        return note

    def _confirm(self) -> None:
        try:
            self.console.orders.confirm()
        except InputError as error:
            self.error.tell(error)
        else:
            self._close()

    def _close(self) -> None:
        self.console.orders.cancel()
        if desk := self.parentWidget():
            desk.setFocus()  # or Qt would pass the focus to a button, which Space would press
        self.hide()

    def event(self, event: QEvent) -> bool:
        overriding = event.type() is QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and event.key() in _OWN_KEYS:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        confirming = event.key() in _CONFIRM_KEYS and not event.isAutoRepeat()
        if event.key() == Qt.Key.Key_Escape or (confirming and self.cancel.hasFocus()):
            self._close()
        elif confirming and self.confirm.isEnabled():
            self._confirm()
        else:
            super().keyPressEvent(event)
