"""The operator's console. Qt is imported only when the console opens.

`launch` opens it and `shell` is the window. `panels`, `live` and `replay` are the widgets inside
the window, and `drawing` is what they are drawn with. `models` holds all state, without Qt.
"""

from .launch import has_display, open_console

__all__ = ["has_display", "open_console"]
