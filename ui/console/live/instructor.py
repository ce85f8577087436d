"""The instructor's panel: the drill, its pending and active events, and a form for a new one."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QApplication, QDockWidget, QPushButton, QScrollArea, QWidget

from agent.watchkeeping.wording import event_title
from dpsim.scenario import EVENTS, AnyEvent, GainChange, HeadingChange, Order, WeatherChange
from weather_data.clock import MINUTE

from ..drawing.controls import Choice, NumberField, Part, button, column, label, row
from ..drawing.theme import Theme
from ..models.console import Console
from ..models.live import Live
from .event_form import EventForm
from .schedule import REFUSED, ScheduleList

_SETTINGS = WeatherChange, HeadingChange, GainChange  # By default these have no end.
_FAULTS = [kind for kind in EVENTS.values() if not issubclass(kind, WeatherChange | Order)]
_COMMANDS = {
    "open scenario": "Open",
    "save drill": "Save",
    "restart": "Restart",
    "debrief": "Debrief",
}
_LONGEST_DELAY = 1440  # minutes


class InstructorPanel(QWidget):
    """`commands` holds the menus' actions by name, some of which get a button here."""

    def __init__(self, console: Console, theme: Theme, commands: Mapping[str, QAction]) -> None:
        super().__init__()
        self.console, self.theme = console, theme
        self.scenario = label(role="note", wrap=True)
        self.commands = {
            name: button(text, commands[name].trigger, "small", commands[name].text().rstrip("."))
            for name, text in _COMMANDS.items()
        }
        self.schedule = ScheduleList(console, theme)
        end_faults = partial(console.attempt, REFUSED, console.drill.end_faults)
        self.end = button(
            "End faults", end_faults, "small", "End all active faults, except squalls"
        )
        self._filled = False

        parts: tuple[Part, ...] = (
            self.scenario,
            row(*self.commands.values(), spacing=3),
            row(label("EVENTS", "heading"), 1, self.end, margins=(0, 8, 0, 0)),
            self.schedule,
            self._new_event(),
        )
        self.setLayout(column(*parts, 1, spacing=4, margins=(9, 6, 9, 6)))
        self._show_form()
        console.changed.observe(self._refresh)

    def _new_event(self) -> Part:
        kinds = [*_FAULTS, *_SETTINGS]
        self.forms = {kind: EventForm(self.console, self.theme, kind) for kind in kinds}
        for kind in _SETTINGS:
            self.forms[kind].fill({"duration": 0})
        self.kind = Choice(self.theme, [event_title(k.model_fields["kind"].default) for k in kinds])
        self.kind.setMaxVisibleItems(len(kinds))
        self.kind.currentIndexChanged.connect(self._show_form)
        self.delay = NumberField(0, _LONGEST_DELAY, 1, "min")
        self.delay.setSpecialValueText("now")
        self.delay.setToolTip("Minutes from the moment on show; 0 is now")
        self.inject = self._button("Inject", lambda: self.form.entered())
        self.vane = self._button("Weathervane", self._weathervaning)
        self.as_now = button(
            "As now", self.fill, "small", "Fill in the present weather and heading"
        )
        starts = row(label("Starts in"), self.delay, spacing=3)
        for place in range(2):
            starts.setStretch(place, 1)
        heading = row(label("NEW EVENT", "heading"), 1, self.inject, margins=(0, 8, 0, 0))
        extras = row(1, self.vane, self.as_now)
        return column(heading, self.kind, starts, *self.forms.values(), extras, spacing=4)

    @property
    def form(self) -> EventForm:
        """The form of the chosen kind of event."""
        return list(self.forms.values())[self.kind.currentIndex()]

    def _show_form(self) -> None:
        for form in self.forms.values():
            form.hide()
        self.form.show()
        self.vane.setVisible(self.form.kind is HeadingChange)
        self.as_now.setVisible(self.form.kind in (WeatherChange, HeadingChange))

    def _weathervaning(self) -> AnyEvent:
        return self.forms[HeadingChange].entered().model_copy(update={"heading": None})

    def _button(self, text: str, make: Callable[[], AnyEvent]) -> QPushButton:
        def act() -> None:
            if focused := self.focusWidget():
                focused.clearFocus()  # so that a number still being typed is used
            self.console.drill.inject(make(), round(self.delay.value() * MINUTE))
            self.delay.setValue(0)  # or the next event, meant for now, would wait too

        return button(text, lambda: self.console.attempt(REFUSED, act), "small")

    def fill(self) -> None:
        """Fill the forms with the present weather and heading."""
        if readings := self.console.readings:
            self._filled = True
            self.forms[WeatherChange].fill(readings.truth | {"wind_speed": readings.now("wind")})
            self.forms[HeadingChange].fill({"heading": readings.now("heading_setpoint")})

    def _refresh(self) -> None:
        if not (self.isVisible() and isinstance(live := self.console.session, Live)):
            return
        setup = live.setup
        self.scenario.setText(f"Scenario: {setup.scenario.name}, seed {setup.seed}")
        self.schedule.setFixedHeight(self.theme.px(self.schedule.min_size[1]))
        self.inject.setText("Inject" if self.delay.text() == "now" else "Schedule")
        for form in self.forms.values():
            form.follow_unit()
        if not self._filled:
            self.fill()


class InstructorDock(QDockWidget):
    """The frame of the instructor's panel, which can be docked, floated or hidden."""

    def __init__(self, console: Console, theme: Theme, parent: QWidget) -> None:
        super().__init__("Instructor", parent)
        self.console, self.theme = console, theme
        self.desk = parent
        self.setObjectName("instructor")
        self.setAllowedAreas(
            Qt.DockWidgetArea.LeftDockWidgetArea | Qt.DockWidgetArea.RightDockWidgetArea
        )
        self.setTitleBarWidget(self._title_bar())
        self.area = QScrollArea(widgetResizable=True)
        self.area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(self.area)
        self.panel: InstructorPanel | None = None
        self._commands: Mapping[str, QAction] = {}

    def take_commands(self, commands: Mapping[str, QAction]) -> None:
        """Take the menus' actions, for the panel's buttons and for its keys while it floats."""
        self._commands = commands
        self.addActions(list(commands.values()))

    def _title_bar(self) -> QWidget:
        """Make a title bar. Qt's own has black symbols, which are lost on the dark palettes."""
        bar, hide = QWidget(), button("Hide", self.hide, "small")
        floating = button("Float", lambda: self.setFloating(not self.isFloating()), "small")
        self.topLevelChanged.connect(lambda free: floating.setText("Dock" if free else "Float"))
        bar.setObjectName("bar")
        bar.setLayout(row(label("Instructor", "heading"), 1, floating, hide, margins=(9, 4, 9, 4)))
        return bar

    def showEvent(self, event: QShowEvent) -> None:
        if self.panel is None:  # built only now, to keep the console's start quick
            self.panel = InstructorPanel(self.console, self.theme, self._commands)
            self.area.setWidget(self.panel)
            self.theme.space(self.panel)
        super().showEvent(event)

    def to_other_screen(self) -> None:
        """Float on another screen, or at the side of this one if there is no other."""
        own = self.desk.screen()
        screen = next((each for each in own.virtualSiblings() if each is not own), own)
        self.setFloating(True)
        self.show()
        room = screen.availableGeometry()
        self.resize(self.theme.px(300), min(self.theme.px(660), room.height() - 60))
        self.move(room.right() - self.width() - 30, room.top() + 30)

    def keep_clear_of(self, bar: QWidget) -> None:
        """If the panel floats over `bar` and is not being dragged, move it down below that."""
        if not (self.isVisible() and self.isFloating()) or QApplication.mouseButtons():
            return
        covered, own = QRect(bar.mapToGlobal(QPoint()), bar.size()), self.frameGeometry()
        if own.intersects(covered):
            top = covered.bottom() + self.theme.px(4)
            room = self.screen().availableGeometry().bottom() - top
            self.setGeometry(own.left(), top, self.width(), min(self.height(), room))
