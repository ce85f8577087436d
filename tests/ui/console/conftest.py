import threading
import time

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QDialog

import dpsim
from agent import Advisor
from agent.watchkeeping.exercise import plan
from dpsim.scenario import Scenario, Squall, ThrusterRunaway
from dpsim.scenario.description import HeadingPlan
from ui.console.models.console import Console
from ui.console.models.following import Following
from ui.console.models.library import Library
from ui.console.models.live import Live
from ui.console.models.preferences import Preferences
from ui.console.shell.application import application
from ui.console.shell.window import Window
from weather_data import Weather
from weather_data.clock import HOUR, SECOND

PATIENCE = 180  # s; only a failing test, or one that compiles the simulator, waits for long


@pytest.fixture(autouse=True)
def own_folders(monkeypatch, tmp_path):
    for kind in ("config", "data", "cache"):
        monkeypatch.setattr(f"platformdirs.user_{kind}_path", lambda _, k=kind, **__: tmp_path / k)


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """A busy test machine is no stall. Tests of stalls shorten this again."""
    monkeypatch.setattr("ui.console.models.session.STALL_SECONDS", PATIENCE)


@pytest.fixture
def looking_ahead():
    """Have the console work out what would help, which other tests do not wait for."""


@pytest.fixture(autouse=True)
def look_ahead_only_if_asked(request, monkeypatch):
    monkeypatch.setattr("ui.console.models.look_ahead._STILL_SECONDS", 0)
    if "looking_ahead" not in request.fixturenames:
        monkeypatch.setattr("ui.console.models.look_ahead.LookAhead.due", lambda *_: False)


@pytest.fixture(scope="session")
def advisor():
    return Advisor.load()


@pytest.fixture(scope="session")
def exercise(advisor):
    return plan(advisor, Weather.bundled(), dpsim.load_vessel(), dpsim.load_scenario())


@pytest.fixture(scope="session")
def abeam(advisor):
    """Plan an exercise on a heading of north, in steady weather from the east."""

    def make(*events, **means):
        directions = {"wind_direction": 90, "wave_direction": 90, "current_direction": 270}
        weather = Weather.steady(current_speed=0.1, days=1, **directions, **means)
        scenario = Scenario(heading=HeadingPlan(mode="fixed", heading=0), events=events)
        opening = weather.start + 12 * HOUR
        return plan(advisor, weather, dpsim.load_vessel(), scenario, None, opening)

    return make


@pytest.fixture(scope="session")
def log(exercise, tmp_path_factory):
    """Twelve quiet hours, but for a runaway thruster after four and a squall after eight."""
    events = (ThrusterRunaway(after=240, duration=3, thruster="all"), Squall(after=480, wind=25))
    path = tmp_path_factory.mktemp("logs") / "wåtch <b>&.zarr"
    scenario = Scenario(events=events)
    return dpsim.simulate(path, scenario=scenario, start=exercise.opening, days=0.5003, workers=1)


class Operator:
    """Works a real window with mouse and keyboard, and reads what is drawn in it."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.console = qtbot, window, window.console

    @property
    def session(self):
        return self.console.session

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            self.qtbot.wait(5)
            time.sleep(0.005)  # Qt's wait would starve the workers

    def settle(self):
        self.console.poll()
        self.wait(lambda: self.session.settled and self.session.background.idle)
        self.wait(lambda: self.session.looked_ahead)
        self.console.poll()

    def lay_out(self):
        """Let the window take its size. That sets its scale, which changes the layout again."""
        for _ in range(3):
            self.console.poll()
            QApplication.processEvents()

    def let_pass(self, seconds):
        """Move a paused session on, and wait for all that it shows."""
        self.session._move(self.session.tick + seconds * SECOND)
        self.settle()

    def type(self, *keys):
        """Press each key, or type each text, wherever the focus is."""
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)
        for key in keys:
            send = self.qtbot.keyClicks if isinstance(key, str) else self.qtbot.keyClick
            send(self.window.focusWidget() or self.window, key)

    def click(self, widget, point=None):
        place = widget.rect().center() if point is None else point.toPoint()
        assert widget.isVisible()
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=place)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)
        self.qtbot.keyClick(self.window, key, modifier)

    def panel(self, slot, index=0):
        return self.window.desk.slots[slot].stack.widget(index)

    def read(self, picture):
        assert picture.isVisible()
        picture.grab()
        return " | ".join(picture.written)

    @property
    def card(self):
        return self.read(self.panel("advice").card)

    @property
    def form(self):
        return self.window.desk.order_form

    @property
    def dialog(self):
        shown = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        return shown[-1] if shown else None

    def choose(self, path):
        """Answer the file dialog."""
        dialog = self.dialog
        field = dialog.focusWidget()
        field.setText(str(path))
        self.qtbot.keyClick(field, Qt.Key.Key_Return)

    def leave(self):
        self.click(self.panel("advice").leave)
        if self.dialog:
            self.click(self.dialog.ok)


@pytest.fixture(scope="session")
def styled_app(qapp):
    """Set the style once, because Qt restyles every widget each time that it is set."""
    return application(offscreen=True)


@pytest.fixture
def operate(qtbot, styled_app, advisor, caplog):
    """Open a window on a log or an exercise. It may leave no thread, and no unexpected failure."""
    windows = []

    def open_window(
        source, tick=None, settings=None, advisor=advisor, size=(1366, 768), kept_in=None
    ):
        library = Library(advisor=advisor)
        if isinstance(source, dpsim.Log):
            session = library.replay(source.path, tick)
        elif isinstance(source, dpsim.Feed):
            session = Following(source, advisor)
        else:
            session = Live(source, advisor)
            session.play(False)
        preferences = Preferences.load(settings) if settings else Preferences()
        windows.append(window := Window(Console(library, preferences, session, kept_in), settings))
        if not window.placed:
            window.resize(*size)
        window.show()
        operator = Operator(qtbot, window)
        operator.settle()
        return operator

    yield open_window
    for window in (*windows, *Window.others):
        window.end()
        assert not window.timer.isActive()
        window.deleteLater()
        styled_app.sendPostedEvents(window, QEvent.Type.DeferredDelete)
    failures = [record.exc_info[1] for record in caplog.get_records("call") if record.exc_info]
    assert [each for each in failures if str(each) != "planted"] == []
    for thread in threading.enumerate():
        if thread.name.startswith("console"):
            thread.join(PATIENCE)
            assert not thread.is_alive()
