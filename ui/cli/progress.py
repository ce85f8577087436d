"""A progress bar with an estimate, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float, float], None]]:
    """Yield a `progress(done, total)` callback, as every long library call takes."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(escape(label), total=None)
        try:
            yield lambda done, total: bar.update(task, completed=done, total=total)
        except Exception:
            bar.live.transient = True  # the error's message stands alone
            raise
