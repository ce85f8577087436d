"""Open the console, or take a picture of it."""

import os
import signal
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

from weather_data import InputError
from weather_data.clock import DAY, Time

from . import system

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from weather_data import Weather

    from .models.library import Library
    from .models.session import Session
    from .shell.window import Window

SCREENSHOT_SIZE = (1920, 1080)
MAKER = "dpwatch console"  # named in a screenshot
_WIDEST_PICTURE = 28 * DAY  # a screenshot waits for all the advice in view


def open_console(
    log: str | Path | None = None,
    *,
    model: str | Path | None = None,
    at: Time | int | None = None,
    screenshot: str | Path | None = None,
    size: tuple[int, int] = SCREENSHOT_SIZE,
    weather: "Weather | None" = None,
    vessel: str | Path | None = None,
    scenario: str | Path | None = None,
    seed: int | None = None,
    show: str = "explanation",
    journal: str | Path | None = None,
    palette: str | None = None,
) -> None:
    """Replay `log` from the time `at`, or without a log run a live simulation.

    It returns when the window is closed. With `screenshot` it needs no display, opens no window,
    and saves a picture of `size` pixels in the default settings.
    """
    if screenshot is None and not system.has_display() and "QT_QPA_PLATFORM" not in os.environ:
        raise InputError("There is no display to open the console on. Try --screenshot X.png.")
    system.check_libraries(window=screenshot is None and system.has_display())

    from agent.watchkeeping.disclosure import Disclosure
    from dpsim.log.source import as_tick

    from .drawing.palettes import PALETTES
    from .models.console import Console
    from .models.library import Library
    from .models.preferences import Preferences, default_path

    if show.upper() not in Disclosure.__members__:
        raise InputError(f"show must be one of {', '.join(Disclosure.__members__).lower()}.")
    if palette and palette not in PALETTES:
        raise InputError(f"palette must be one of {', '.join(PALETTES)}.")
    library, tick = Library(Path(model) if model else None), None if at is None else as_tick(at)
    if model:
        library.advisor()  # a wrong path is told at once
    if log is None:
        session = _live(library, weather, vessel, scenario, seed, tick)
    else:
        session = library.replay(Path(log), tick)
    settings, complaint = default_path() if screenshot is None else None, ""
    try:
        preferences = Preferences.load(settings) if settings else Preferences()
    except InputError as error:
        preferences, complaint = Preferences(), str(error)
    console = Console(library, preferences, session)
    try:
        console.keeper.disclosure = Disclosure[show.upper()]
        if palette:
            console.prefer(palette=palette)
        if journal:
            console.journal.keep_at(Path(journal))
        app = application(offscreen=screenshot is not None)

        from .shell.window import Window

        window = Window(console, settings)
        if screenshot is not None:
            _photograph(app, window, Path(screenshot), size)
            return
        if complaint:
            console.trouble("The settings were reset", complaint)
        _run(app, window)
    finally:
        console.close()


def _live(
    library: "Library",
    weather: "Weather | None",
    vessel: str | Path | None,
    scenario: str | Path | None,
    seed: int | None,
    opening: int | None,
) -> "Session":
    from agent.watchkeeping.exercise import plan
    from dpsim import load_scenario, load_vessel
    from weather_data import Weather

    from .models.live import Live

    settings = load_vessel(vessel), load_scenario(scenario)
    advisor = library.advisor()
    return Live(plan(advisor, weather or Weather.bundled(), *settings, seed, opening), advisor)


def application(offscreen: bool) -> "QApplication":
    """Qt's one application, in the console's style."""
    from PySide6.QtWidgets import QApplication

    from .drawing.theme import font

    app = QApplication.instance()
    if not isinstance(app, QApplication):
        # Only Linux can lack a display; elsewhere Qt's offscreen platform would lack the fonts.
        platform = ["-platform", "offscreen"] if offscreen and sys.platform == "linux" else []
        app = QApplication(["dpwatch", *platform])
    app.setStyle("Fusion")
    app.setFont(font(13))
    return app


def _run(app: "QApplication", window: "Window") -> None:
    if window.placed:
        window.show()
    else:
        window.showMaximized()
    before = signal.signal(signal.SIGINT, lambda *_: app.exit())
    try:
        app.exec()
    finally:
        signal.signal(signal.SIGINT, before)
        for each in (window, *window.others):
            each.end()


def _photograph(app: "QApplication", window: "Window", path: Path, size: tuple[int, int]) -> None:
    from PySide6.QtCore import QEvent, Qt

    from weather_data.outputs import replacing

    from .models.replay import Replay

    session, troubles = window.console.session, []
    window.timer.setInterval(60_000)
    window.console.trouble.clear()
    window.console.trouble.observe(lambda _, text: troubles.append(text))
    window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    window.resize(*size)
    window.show()
    playing, session.playing = session.playing, False
    if isinstance(session, Replay):
        session.view.follow(session.tick, _WIDEST_PICTURE)
    try:
        calm = 0
        while calm < 3:  # a picture can ask for more, as the timeline does on learning its width
            window.console.pulse()
            app.processEvents()
            calm = calm + 1 if session.complete else 0
            window.grab() if calm == 1 else time.sleep(0.03)
        if troubles:
            raise InputError(troubles[0])
        session.playing = playing
        window.console.changed()
        picture = window.grab().toImage()
        picture.setText("Software", MAKER)
        with replacing(path) as scratch:
            if not picture.save(str(scratch)):
                raise InputError(f"{path} could not be written.")
    finally:
        window.end()
        window.deleteLater()  # else it is kept, and styled again, with every later picture
        app.sendPostedEvents(window, QEvent.Type.DeferredDelete)
