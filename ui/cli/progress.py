"""A progress bar on standard error, with an estimate of the time left."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float, float], None]]:
    """Show a bar named `label`, and yield the `progress(done, total)` callback that moves it."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(escape(label), total=None)
        try:
            yield lambda done, total: bar.update(task, completed=done, total=total)
        except Exception:
            bar.live.transient = True  # remove the bar, so that only the error is left
            raise
