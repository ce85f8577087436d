"""How a model tells its observers that something happened."""

import sys
from collections.abc import Callable


class Signal[**Arguments]:
    """A list of callbacks. Calling the signal calls each of them with the same arguments."""

    def __init__(self) -> None:
        self._observers: list[Callable[Arguments, object]] = []

    def observe(self, observer: Callable[Arguments, object]) -> None:
        self._observers.append(observer)

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        for observer in self._observers:
            try:
                observer(*args, **kwargs)
            except Exception:  # one broken panel must not freeze the advice or stop a recall
                sys.excepthook(*sys.exc_info())

    def clear(self) -> None:
        self._observers.clear()
