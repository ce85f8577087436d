"""A background thread that drops superseded requests."""

import ctypes
import platform
import queue
import threading
from collections.abc import Callable, Hashable
from functools import cache, partial

_M_ARENA_MAX = -8  # from glibc's malloc.h


@cache
def _share_one_heap() -> None:
    """Let each thread reuse what another has freed.

    glibc gives each thread a heap that stays as large as it ever was, which costs a long replay
    about 70 MB. Python's threads take turns anyway, so they lose nothing by sharing.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


class Worker:
    """Runs requests in order on its own thread. A new request replaces a waiting one with its key.

    Results are handed over by `deliver`, so the callbacks run on the thread that calls that.
    """

    def __init__(self, name: str) -> None:
        self._waiting: dict[Hashable, Callable[[], None]] = {}
        self._answers: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._changed = threading.Condition()
        self._working = self._closed = False
        _share_one_heap()
        # A daemon, because a request that hangs must not keep the program from ending.
        self._thread = threading.Thread(target=self._serve, name=name, daemon=True)
        self._thread.start()

    def submit[Result](
        self,
        key: Hashable,
        work: Callable[[], Result],
        done: Callable[[Result], None],
        failed: Callable[[Exception], object],
    ) -> None:
        """Queue `work`. Later, `deliver` passes its result to `done` or its error to `failed`."""

        def request() -> None:
            try:
                self._answers.put(partial(done, work()))
            except Exception as error:
                self._answers.put(partial(failed, error))

        with self._changed:
            self._waiting.pop(key, None)
            self._waiting[key] = request
            self._changed.notify_all()

    def deliver(self) -> None:
        """Call the callbacks of all requests that have finished."""
        while not self._answers.empty() and not self._closed:
            callback = self._answers.get()
            callback()

    @property
    def idle(self) -> bool:
        """Whether all requests are done and delivered."""
        with self._changed:
            return not (self._waiting or self._working) and self._answers.empty()

    def wait(self, seconds: float) -> None:
        """Block until all requests are done, for at most `seconds`."""
        with self._changed:
            self._changed.wait_for(lambda: not (self._waiting or self._working), seconds)

    def close(self, patience: float = 2.0) -> None:
        """Drop the waiting requests, and wait up to `patience` seconds for the running one."""
        with self._changed:
            self._closed = True
            self._waiting.clear()
            self._changed.notify_all()
        self._thread.join(patience)

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._working = False
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._waiting or self._closed)
                if self._closed:
                    return
                request = self._waiting.pop(next(iter(self._waiting)))
                self._working = True
            request()
