"""Open the console, or save a screenshot of it.

The machine is checked before Qt is imported, because Qt aborts the whole process when a system
library or the display is missing.
"""

import ctypes
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from weather_data import InputError
from weather_data.clock import Time

if TYPE_CHECKING:
    from weather_data import Weather

SCREENSHOT_SIZE = (1920, 1080)
MAKER = "dpwatch console"  # named in a screenshot


def open_console(
    log: str | Path | None = None,
    *,
    model: str | Path | None = None,
    at: Time | int | None = None,
    screenshot: str | Path | None = None,
    size: tuple[int, int] = SCREENSHOT_SIZE,
    weather: Weather | None = None,
    vessel: str | Path | None = None,
    scenario: str | Path | None = None,
    seed: int | None = None,
    trust_position: bool = False,
    watch_circle: float | None = None,
    show: str | None = None,
    journal: str | Path | None = None,
    palette: str | None = None,
    listen: str | None = None,
    record: str | Path | None = None,
    setpoint: str | None = None,
) -> None:
    """Open the console on a log, a live simulation or a ship's feed, until its window is closed.

    Args:
        log: The log to replay. Without one, a live simulation is run.
        model: A model's folder. The default is the bundled model.
        at: The time to open at, in UTC, or a tick (half a second).
        screenshot: Save a picture to this file instead of opening a window. It needs no display,
            and uses the default settings.
        size: The screenshot's width and height in pixels.
        weather: The live simulation's weather. The default is the bundled hindcast.
        vessel, scenario: The live simulation's, each a shipped name or a TOML file.
        seed: The live simulation's random seed.
        trust_position: Grant leave although no second sensor confirms the position.
        watch_circle: The radius that the vessel must stay within, from 2 to 10 m. The default
            is her warning limit on position, which is 5 m until it is edited.
        show: How much the operator sees: "none", "advice", "certainty" or, by default,
            "explanation". This or `journal` begins a study, which hides a log's name and future.
        journal: A CSV file in which to record what is shown and done.
        palette: "day", "dusk" or "night". The default is the one last used.
        listen: The address of a ship's NMEA feed to follow, as for `dpsim.Feed`. `vessel` then
            describes her.
        record, setpoint: The file to record that feed in, and her setpoint, as for `dpsim.Feed`.

    Raises:
        InputError: An input cannot be used, or the machine lacks a display or a system library.
    """
    not_for_feed = {
        "log": log,
        "at": at,
        "screenshot": screenshot,
        "weather": weather,
        "seed": seed,
    }
    not_for_feed |= {"scenario": scenario, "trust_position": trust_position or None}
    check_feed_options(listen, not_for_feed, {"record": record, "setpoint": setpoint})
    for_live = {"weather": weather, "vessel": vessel, "scenario": scenario, "seed": seed}
    check_replay_options(log, for_live)
    if screenshot is None and not has_display() and "QT_QPA_PLATFORM" not in os.environ:
        raise InputError("There is no display to open the console on. Try --screenshot X.png.")
    check_libraries(window=screenshot is None and has_display())

    from agent.watchkeeping.autosave import default_folder
    from agent.watchkeeping.disclosure import Disclosure
    from weather_data.clock import to_tick

    from .models.console import Console
    from .models.following import Following
    from .models.library import Library
    from .models.preferences import PaletteName, Preferences, default_path
    from .models.session import Session

    if show is not None and show.upper() not in Disclosure.__members__:
        raise InputError(f"show must be one of {', '.join(Disclosure.__members__).lower()}.")
    if palette and palette not in get_args(PaletteName):
        raise InputError(f"palette must be one of {', '.join(get_args(PaletteName))}.")
    library = Library(
        Path(model) if model else None, trust_position=trust_position, watch_circle=watch_circle
    )
    tick = None if at is None else to_tick(at)
    if model or watch_circle is not None:
        library.advisor()  # report a wrong path or circle now, before the window opens
    if listen is not None:
        session: Session = library.follow(
            listen, vessel, Path(record) if record else None, setpoint
        )
    elif log is None:
        session = library.live(weather, vessel, scenario, seed, tick)
    else:
        session = library.replay(Path(log), tick)
    if isinstance(session, Following):
        print(
            f"Listening on {session.title}, and recording in {session.feed.recording}", flush=True
        )
    settings, settings_error = default_path() if screenshot is None else None, ""
    try:
        preferences = Preferences.load(settings) if settings else Preferences()
    except InputError as error:
        preferences, settings_error = Preferences(), str(error)
    console = Console(library, preferences, session, None if screenshot else default_folder())
    try:
        if show or journal:
            console.disclose(Disclosure[(show or "explanation").upper()])
        if palette:
            console.prefer(palette=palette)
        if journal:
            console.journal.keep_at(Path(journal))
        # Qt is imported last, so that the session's threads are at work while it loads.
        from .shell.application import application, run, save_screenshot
        from .shell.window import Window

        app = application(offscreen=screenshot is not None)
        window = Window(console, settings)
        if screenshot is not None:
            save_screenshot(app, window, Path(screenshot), size, MAKER)
            return
        if settings_error:
            console.failed("The settings were reset", settings_error)
        # No dialog may cover the watch on a real ship.
        (console.recovery.offer if listen is None else console.recovery.tidy)()
        run(app, window)
    finally:
        console.close()


def check_feed_options(
    listen: str | None, not_for_feed: Mapping[str, object], only_for_feed: Mapping[str, object]
) -> None:
    """Refuse the options, given by name, that cannot take effect. None stands for one not given."""
    refused = only_for_feed if listen is None else not_for_feed
    if given := _given(refused):
        unless = "unless" if listen is None else "when"
        raise InputError(f"{given} cannot take effect {unless} the console listens to a ship.")


def check_replay_options(log: str | Path | None, for_live: Mapping[str, object]) -> None:
    """Refuse the options of a live simulation, given by name, if there is a `log` to replay."""
    if log is not None and (given := _given(for_live)):
        raise InputError(
            f"{given} can only set up a live simulation; {log} already has its own. "
            "Leave out one or the other."
        )


def _given(options: Mapping[str, object]) -> str:
    return " and ".join(name for name, value in options.items() if value is not None)


# Debian's and Ubuntu's package for each library that Qt loads and a bare system may lack.
_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_X11 = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def has_display() -> bool:
    """Return whether there is a screen on which a window could be seen."""
    if os.environ.get("QT_QPA_PLATFORM") == "offscreen":
        return False
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def check_libraries(window: bool) -> None:
    """Raise an `InputError` that names any system library that Qt needs and cannot load.

    Set `window` if a real window will open, which needs more than drawing off screen does.
    """
    if sys.platform != "linux":
        return
    x11 = window and not os.environ.get("WAYLAND_DISPLAY")
    needed = _ALWAYS | (_X11 if x11 else {})
    if missing := [library for library in needed if not _loads(library)]:
        raise InputError(
            f"The console needs the system libraries {', '.join(missing)}. On Debian or Ubuntu: "
            f"sudo apt-get install {' '.join(needed[library] for library in missing)}"
        )
    if x11 and not _x_server_answers():
        raise InputError(
            f"The display {os.environ.get('DISPLAY')} cannot be opened. Check DISPLAY, or save a "
            "picture with --screenshot."
        )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _x_server_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    answers = not xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return answers
