"""The instructor's panel, which injects faults and changes the weather, heading and gain."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QDockWidget, QScrollArea, QVBoxLayout, QWidget

from agent.watchkeeping.wording import event_title
from dpsim.scenario import EVENTS, GAINS, AnyEvent, GainChange, HeadingChange, Order, WeatherChange
from weather_data import clock

from ..drawing.controls import Choice, button, label, row
from ..drawing.theme import Theme
from ..models.console import Console
from .event_form import EventForm

_SETTINGS = (WeatherChange, Order)  # every other kind of event is a fault


class InstructorPanel(QWidget):
    def __init__(self, console: Console, theme: Theme) -> None:
        super().__init__()
        self.console = console
        setup = console.live.exercise.setup
        faults = [kind for kind in EVENTS.values() if not issubclass(kind, _SETTINGS)]
        self.fault_forms = [EventForm(console, theme, kind) for kind in faults]
        titles = [event_title(kind.model_fields["kind"].default) for kind in faults]
        self.fault = Choice(theme, titles)
        self.fault.setMaxVisibleItems(len(faults))
        self.weather = EventForm(console, theme, WeatherChange, without=["duration"])
        self.heading = EventForm(console, theme, HeadingChange, without=["duration"])
        self.inject = self._button("Inject", lambda: self.fault_form.entered())
        self.change_weather = self._button("Change", self.weather.entered)
        self.turn = self._button("Turn", self.heading.entered)
        self.gains = [self._button(g.capitalize(), lambda g=g: GainChange(gain=g)) for g in GAINS]
        self.end = button("End faults", self._end_faults, "small", "End all faults but squalls")
        self.last = label(role="note", wrap=True)
        self.scenario = label(f"Scenario: {setup.scenario.name}, seed {setup.seed}", "note", True)
        self._filled = False

        column = QVBoxLayout(self)
        column.setSpacing(4)
        column.addLayout(row(label("SQUALLS AND FAULTS", "heading"), 1, self.inject))
        for part in (self.fault, *self.fault_forms):
            column.addWidget(part)
        column.addLayout(row(1, self.end))
        column.addSpacing(10)
        present = button("As now", self.fill, "small", "Fill in the present weather and heading")
        column.addLayout(row(label("WEATHER", "heading"), 1, present, self.change_weather))
        column.addWidget(self.weather)
        column.addSpacing(10)
        vane = self._button("Weathervane", HeadingChange)
        column.addLayout(row(label("HEADING", "heading"), 1, vane, self.turn))
        column.addWidget(self.heading)
        column.addSpacing(10)
        column.addLayout(row(label("GAIN", "heading"), 1, *self.gains))
        column.addSpacing(6)
        column.addWidget(self.last)
        column.addWidget(self.scenario)
        column.addStretch(1)
        self.fault.currentIndexChanged.connect(self._show_fault_form)
        self._show_fault_form()
        console.changed.observe(self._refresh)

    @property
    def fault_form(self) -> EventForm:
        return self.fault_forms[self.fault.currentIndex()]

    def _show_fault_form(self) -> None:
        for form in self.fault_forms:
            form.hide()
        self.fault_form.show()

    def _button(self, text: str, make: Callable[..., AnyEvent]) -> QWidget:
        def act() -> None:
            if focused := self.focusWidget():
                focused.clearFocus()  # so that a number still being typed is used
            self.console.inject(event := make())
            self._note(event_title(event.kind))

        return button(text, lambda: self.console.attempt("Nothing was changed", act), "small")

    def _end_faults(self) -> None:
        if self.console.attempt("Nothing was changed", self.console.end_faults):
            self._note("Faults ended")

    def _note(self, done: str) -> None:
        self.last.setText(f"{done} at {clock.to_text(self.console.session.frame.tick)[11:]}")

    def fill(self) -> None:
        """Fill the forms with the present weather and heading."""
        if readings := self.console.readings:
            self._filled = True
            self.weather.fill(readings.truth | {"wind_speed": readings.now("wind")})
            self.heading.fill({"heading": readings.now("heading_setpoint")})

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        for form in (self.weather, *self.fault_forms):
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
            self.panel = InstructorPanel(self.console, self.theme)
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
