"""The operator's console. Qt is imported only when it opens."""

from .launch import has_display, open_console

__all__ = ["has_display", "open_console"]
