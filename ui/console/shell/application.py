"""Start Qt, and either show a window until it is closed or save a picture of it."""

import signal
import sys
import time
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication

from weather_data import InputError
from weather_data.clock import DAY
from weather_data.outputs import replacing

from ..drawing.theme import font
from ..models.replay import Replay
from .window import Window

_WIDEST_SCREENSHOT_TICKS = 28 * DAY  # limited, because a screenshot waits for all advice in view


def application(offscreen: bool) -> QApplication:
    """Return Qt's one application, made if need be, and set to the console's style."""
    app = QApplication.instance()
    if not isinstance(app, QApplication):
        # Only Linux can lack a display; elsewhere Qt's offscreen platform would lack the fonts.
        platform = ["-platform", "offscreen"] if offscreen and sys.platform == "linux" else []
        app = QApplication(["dpwatch", *platform])
    app.setStyle("Fusion")
    app.setFont(font(13))
    return app


def run(app: QApplication, window: Window) -> None:
    """Show `window`, and return when it is closed or on Ctrl-C."""

    def interrupt(*_: object) -> None:
        console = window.console
        if console.loss and console.autosave.folder is None:  # Nothing is kept, so it must ask.
            signal.signal(signal.SIGINT, lambda *_: app.exit())
            window.close()
            return
        if console.loss:
            print("The session is kept. The console offers it at its next start.", file=sys.stderr)
        app.exit()

    if window.placed:
        window.show()
    else:
        window.showMaximized()
    window.sounder.switched_on = True
    before = signal.signal(signal.SIGINT, interrupt)
    try:
        app.exec()
    finally:
        signal.signal(signal.SIGINT, before)
        for each in (window, *window.others):
            each.end()


def save_screenshot(
    app: QApplication, window: Window, path: Path, size: tuple[int, int], maker: str
) -> None:
    """Save a picture of `size` pixels once all is drawn. `maker` goes into its metadata."""
    session, errors = window.console.session, []
    window.timer.setInterval(60_000)
    window.console.failed.clear()
    window.console.failed.observe(lambda _, text: errors.append(text))
    window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    window.resize(*size)
    window.show()
    playing, session.playing = session.playing, False
    if isinstance(session, Replay):
        session.view.follow(session.tick, _WIDEST_SCREENSHOT_TICKS)
    try:
        quiet_polls = 0
        while quiet_polls < 3:  # drawing can start more work, as the timeline's does
            window.console.poll()
            app.processEvents()
            quiet_polls = quiet_polls + 1 if session.complete else 0
            window.grab() if quiet_polls == 1 else time.sleep(0.03)
        if errors:
            raise InputError(errors[0])
        session.playing = playing
        window.console.changed()
        picture = window.grab().toImage()
        picture.setText("Software", maker)
        with replacing(path) as scratch:
            if not picture.save(str(scratch)):
                raise InputError(f"{path} could not be written.")
    finally:
        window.end()
        window.deleteLater()  # or Qt would keep it, and restyle it for every later screenshot
        app.sendPostedEvents(window, QEvent.Type.DeferredDelete)
