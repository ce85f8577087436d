"""The operator's console. Qt is imported only when it opens."""

from .launch import open_console
from .system import has_display

__all__ = ["has_display", "open_console"]
