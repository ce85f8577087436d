"""Run independent tasks through Dask: on local threads, or on a cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, TypeVar
from uuid import uuid4

from weather_data import InputError

if TYPE_CHECKING:
    from distributed import Client

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_TIMEOUT = 10  # s
WORKER_TIMEOUT = 120  # s to wait for a cluster's first worker

Progress = Callable[[float, float], None]  # called with the work done and the work in all


class TaskRunner(Protocol):
    def __call__(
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
def task_runner(workers: int | None = None, scheduler: str | None = None) -> Iterator[TaskRunner]:
    """Run tasks on `workers` threads (one for each core by default), or through `scheduler`."""
    if workers is not None and workers < 1:
        raise InputError(f"The number of workers must be 1 or more, not {workers}.")
    if workers is not None and scheduler:
        raise InputError("A cluster has its own workers: give workers or a scheduler, not both.")
    if scheduler:
        with _connect(scheduler) as client:
            _await_worker(client, scheduler)
            yield partial(_on_cluster, client)
    else:
        yield partial(_on_threads, workers)


def _on_threads(
    workers: int | None,
    work: Callable[[Shared, Item], Result],
    shared: Shared,
    items: Sequence[Item],
    finished: Callable[[int, Result], None],
) -> None:
    import dask.threaded
    from dask.system import CPU_COUNT

    # Dask starts independent tasks in falling order of their keys.
    indices = {f"task-{len(items) - index:09}": index for index in range(len(items))}
    graph = {key: (partial(work, shared, items[index]),) for key, index in indices.items()}

    def hand_over(key: str, result: Result, _graph: Any, state: Any, _worker: Any) -> None:
        state["cache"][key] = None
        finished(indices[key], result)

    # Leaving the block waits for the tasks in hand, so none outlives an error or Ctrl-C.
    with ThreadPoolExecutor(workers or CPU_COUNT) as pool:
        callbacks = [(None, None, None, hand_over, None)]
        dask.threaded.get(graph, list(graph), pool=pool, callbacks=callbacks)


def _connect(address: str) -> "Client":
    from distributed import Client

    try:
        return Client(address, timeout=CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with 'dask scheduler', and give "
            "its address, such as tcp://HOST:8786."
        ) from None


def _await_worker(client: "Client", address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=WORKER_TIMEOUT)
    except TimeoutError:
        raise InputError(f"{address} has no workers. Start 'dask worker {address}'.") from None


def _on_cluster(
    client: "Client",
    work: Callable[[Shared, Item], Result],
    shared: Shared,
    items: Sequence[Item],
    finished: Callable[[int, Result], None],
) -> None:
    from distributed import KilledWorker, as_completed

    # The result of a task, unlike scattered data, is made again if its worker dies.
    sent = client.submit(partial(_same, shared), pure=False)
    batch = uuid4().hex
    indices = {f"task-{batch}-{index}": index for index in range(len(items))}
    futures = as_completed(loop=client.loop)
    for key, index in indices.items():
        futures.add(client.submit(work, sent, items[index], key=key, priority=-index))
    try:
        for future in futures:
            finished(indices[future.key], future.result())
    except (KilledWorker, CancelledError) as error:
        raise InputError(f"The cluster gave up: {error}") from None


def _same(value: Shared) -> Shared:
    return value
