"""Run independent tasks in parallel, on local threads or on a Dask cluster."""

import logging
import pickle
import queue
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol
from uuid import uuid4

from weather_data import InputError
from weather_data.cache import source_digest

if TYPE_CHECKING:
    from distributed import Client


CONNECT_TIMEOUT_SECONDS = 10
WORKER_TIMEOUT_SECONDS = 120  # A cluster may be without any worker for this long.
_MOST_ORDERED_THREADS = 8  # Any more would only wait for the one thread that takes the results.

Progress = Callable[[float, float], None]  # It is called with the work done and the work in all.
Probe = Callable[[], str]  # It simulates a little, and returns a hash of the samples.


class TaskRunner(Protocol):
    def __call__[Shared, Item, Result](
        self,
        work: Callable[[Shared, Item], Result],
        shared: Shared,
        items: Sequence[Item],
        finished: Callable[[int, Result], None],
    ) -> None:
        """Call `work(shared, item)` for each item, earliest first, and keep none of the results.

        `finished(index, result)` is called in this thread as each task ends. For a cluster, `work`
        must be a plain module-level function (or a `partial` of one) that may safely run twice.
        """


@contextmanager
def task_runner(
    workers: int | None = None, scheduler: str | None = None, probe: Probe = str
) -> Iterator[TaskRunner]:
    """Yield a function that runs tasks, and hands over their results in any order.

    Args:
        workers: The number of local threads. The default is one for each core.
        scheduler: The address of a Dask scheduler, whose workers then run the tasks.
        probe: A cluster's worker is refused unless this gives the same there as it does here, and
            the simulator's source code is the same too.
    """
    if workers is not None and scheduler:
        raise InputError("A cluster has its own workers: give workers or a scheduler, not both.")
    if not scheduler:
        yield partial(_on_threads, thread_count(workers))
        return
    with _connect(scheduler) as client:
        run_tasks = partial(_on_cluster, client, _Standard(uuid4().hex, probe, _simulator(probe)))
        # A trial task finds an unfit cluster before the caller gives up an earlier output.
        run_tasks(max, 0, [0], lambda *_: None)
        yield run_tasks


def in_order[Item, Result](
    work: Callable[[Item], Result],
    items: Sequence[Item],
    workers: int | None = None,
    progress: Progress | None = None,
) -> Iterator[Result]:
    """Yield `work(item)` for each of `items` in order, from threads that run only a little ahead.

    Args:
        workers: The number of threads. The default is one for each core, up to eight.
        progress: It is called with the number of results taken, and the number of items.
    """
    threads = min(thread_count(workers), workers or _MOST_ORDERED_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        started: deque[Future[Result]] = deque(pool.submit(work, item) for item in items[:threads])
        for done in range(len(items)):
            if done + threads < len(items):
                started.append(pool.submit(work, items[done + threads]))
            yield started.popleft().result()
            if progress:
                progress(done + 1, len(items))


def thread_count(workers: int | None) -> int:
    """Return `workers` if it is valid, or the number of cores that we may use if it is None."""
    from dask.system import CPU_COUNT

    if workers is not None and workers < 1:
        raise InputError(f"The number of workers must be 1 or more, not {workers}.")
    return workers or CPU_COUNT


def _on_threads[Shared, Item, Result](
    threads: int,
    work: Callable[[Shared, Item], Result],
    shared: Shared,
    items: Sequence[Item],
    finished: Callable[[int, Result], None],
) -> None:
    import dask.threaded

    # Dask starts independent tasks in falling order of their keys.
    indices = {f"task-{len(items) - index:09}": index for index in range(len(items))}
    graph = {key: (partial(work, shared, items[index]),) for key, index in indices.items()}

    def hand_over(key: str, result: Result, _graph: Any, state: Any, _worker: Any) -> None:
        state["cache"][key] = None
        finished(indices[key], result)

    # Leaving the block waits for the tasks in hand, so none outlives an error or Ctrl-C.
    with ThreadPoolExecutor(threads) as pool:
        callbacks = [(None, None, None, hand_over, None)]
        dask.threaded.get(graph, list(graph), pool=pool, callbacks=callbacks)


def _connect(address: str) -> Client:
    from distributed import Client

    try:
        return Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except OSError, ValueError:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with 'dask scheduler', and give "
            "its address, such as tcp://HOST:8786."
        ) from None


class _Standard(NamedTuple):
    """What a cluster's worker must match before it may run a task."""

    connection: str  # a name for this use of the cluster
    probe: Probe
    expected: tuple[str, str]  # what `_simulator` gives on the client


_passed: set[str] = set()  # On a worker, these are the connections whose standard it has met.


def _on_cluster[Shared, Item, Result](
    client: Client,
    standard: _Standard,
    work: Callable[[Shared, Item], Result],
    shared: Shared,
    items: Sequence[Item],
    finished: Callable[[int, Result], None],
) -> None:
    from distributed import KilledWorker
    from distributed.protocol.pickle import dumps

    # The result of a task, unlike scattered data, is made again if its worker dies.
    # It travels as bytes, so a worker that cannot load it fails this task instead of crashing.
    sent = client.submit(partial(pickle.loads, dumps((standard, work, shared))), pure=False)
    ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
    waiting = {}
    for index, item in enumerate(items):
        future = client.submit(_checked, sent, item, pure=False, priority=-index)
        future.add_done_callback(ended.put)
        waiting[future] = index
    try:
        while waiting:
            try:
                future = ended.get(timeout=1)
            except queue.Empty:
                _await_worker(client)
            else:
                finished(waiting.pop(future), future.result())
    except (KilledWorker, CancelledError) as error:
        raise InputError(f"The cluster gave up: {error}") from None
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"A worker cannot run the task ({error}). Give it the same version of dpwatch."
        ) from error


def _await_worker(client: Client) -> None:
    """Return at once if the cluster has a worker. Otherwise say so, and wait a while for one."""
    try:
        if client.status == "running" and not client.nthreads():
            logging.getLogger(__name__).warning(
                "The cluster has no workers. Waiting up to %d s for one.", WORKER_TIMEOUT_SECONDS
            )
            client.wait_for_workers(1, timeout=WORKER_TIMEOUT_SECONDS)
    except OSError:  # A timeout is one too.
        raise InputError(
            "The cluster has no workers, or has lost its scheduler. Start 'dask worker ADDRESS', "
            "and run the same command to resume."
        ) from None


def _checked[Item, Result](
    sent: tuple[_Standard, Callable[[Any, Item], Result], Any], item: Item
) -> Result:
    """Run a task on a cluster's worker, which first has to simulate just as the client does."""
    from distributed import get_worker

    (connection, probe, expected), work, shared = sent
    if connection not in _passed and _simulator(probe) != expected:
        raise InputError(
            f"The worker at {get_worker().address} simulates differently from this machine. Stop "
            "it, or give it the same version of dpwatch and the same kind of processor."
        )
    _passed.add(connection)
    return work(shared, item)


def _simulator(probe: Probe) -> tuple[str, str]:
    """Return a hash of the simulator's source code, and a hash of what it simulates here."""
    return source_digest("weather_data", "dpsim"), probe()
