"""What Qt needs of the machine, checked first because Qt aborts where it is missing."""

import ctypes
import os
import sys

from weather_data import InputError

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
    """Whether a window that was opened could be seen."""
    if os.environ.get("QT_QPA_PLATFORM") == "offscreen":
        return False
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def check_libraries(window: bool) -> None:
    """Name the system libraries that are missing, for a real `window` or for drawing unseen."""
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
