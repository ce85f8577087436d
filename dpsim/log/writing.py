"""Write a whole log: claim its folder, hand out its segments, and mark each one finished."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from weather_data import InputError, spans
from weather_data.clock import DAY

from ..run import Setup
from ..segments import Segment, plan
from ..tasks import Progress, TaskRunner, task_runner
from . import documents
from .disk import require_space, size_on_disk
from .events import planned
from .folder import Folder, locked, resumable
from .header import make_header, resolutions
from .layout import EVENTS, HEADER, LEDGER
from .ledger import Ledger, Outcome
from .metadata import hierarchy
from .reader import Log, open_log
from .segment import Job, is_intact, write_segment

BYTES_PER_VALUE = 0.8  # on disk, with room to spare


def write_log(
    out: str | Path,
    setup: Setup,
    stop: int,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Log:
    """Write the log of `setup` up to the tick `stop`. The options are those of `simulate`."""
    path = Path(out)
    header = make_header(setup, stop)
    _check_space(path, setup, stop, resumable(path, header, overwrite))
    files = hierarchy(header, setup.weather.records)
    files[EVENTS] = documents.dump(planned(setup, stop))
    # Whatever may still be refused is tried before an old log is given up.
    with task_runner(workers, scheduler) as run_tasks, locked(path) as folder:
        ledger = resumable(path, header, overwrite)
        if ledger is None:
            folder.clear()
            ledger = Ledger.blank(header)
        job = Job(setup, folder, resolutions(header))
        with _disk_may_fill(path):
            _lay_out(folder, files, ledger)
            _fill(job, plan(setup.start, stop), ledger, run_tasks, progress)
    return open_log(path)


def _lay_out(folder: Folder, files: dict[str, bytes], ledger: Ledger) -> None:
    """Write all but the samples: first the header that says whose folder this is."""
    folder.put(HEADER, files.pop(HEADER))
    for key, content in files.items():
        (folder.path / key).parent.mkdir(parents=True, exist_ok=True)
        folder.put(key, content)
    folder.put(LEDGER, ledger.dump())


def _fill(
    job: Job,
    segments: list[Segment],
    ledger: Ledger,
    run_tasks: TaskRunner,
    progress: Progress | None,
) -> None:
    """Write each of `segments` that is not there yet, or is damaged."""
    finished = set(ledger.finished)
    wanted = [each for each in segments if each.number not in finished or not is_intact(job, each)]
    total = segments[-1].stop - segments[0].start
    done = total - sum(each.stop - each.start for each in wanted)

    def mark(index: int, outcome: Outcome) -> None:
        nonlocal done
        number, start, stop = wanted[index]
        ledger.record(number, outcome)
        job.folder.put(LEDGER, ledger.dump())
        done += stop - start
        if progress:
            progress(done / DAY, total / DAY)

    if progress:
        progress(done / DAY, total / DAY)
    run_tasks(write_segment, job, wanted, mark)


def _check_space(path: Path, setup: Setup, stop: int, ledger: Ledger | None) -> None:
    finished = set(ledger.finished if ledger else ())
    ticks = sum(
        spans.length(spans.clip(setup.weather.spans, segment.start, segment.stop))
        for segment in plan(setup.start, stop)
        if segment.number not in finished
    )
    freed = 0 if ledger else size_on_disk(path)
    require_space(path, ticks * len(setup.channels) * BYTES_PER_VALUE - freed)


@contextmanager
def _disk_may_fill(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise InputError(
            f"The disk that holds {path} is full. The finished weeks are kept: make room, and "
            "run the same command to resume."
        ) from None
