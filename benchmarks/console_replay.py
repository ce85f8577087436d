"""Time replay of a long log beside a one-day log, and beside pyqtgraph's own downsampling.

    dpwatch simulate --out long.zarr
    dpwatch simulate --days 1 --out day.zarr
    python benchmarks/console_replay.py long.zarr day.zarr

Each subject runs in a process of its own, drawn offscreen at 1920 x 1080. A first picture is timed
from the start of that process, and all else from the request to the finished pixels. pyqtgraph
gets the drift channel alone, with peak downsampling and clipping to the view; it needs about 3 GB
for two years. The timeline's advice is worked out before the rest is timed, unless --busy.
"""

import argparse
import json
import math
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import psutil

SIZE = 1920, 1080
HOUR = 7200  # ticks


def timed(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return 1e3 * (time.perf_counter() - began)


def view_times(length: int, repeats: int, show: Callable[[int, int], object]) -> dict[str, float]:
    """Time `show(start, width)` on the same seeded views for every subject."""
    chance = random.Random(0)

    def anywhere(width: float) -> float:
        start = chance.randrange(length - int(width) + 1)
        return timed(lambda: show(start, int(width)))

    def zoom_out() -> float:
        anywhere(HOUR)
        return anywhere(length)

    # From the whole log down to five seconds, in equal steps of the wheel.
    zooms = [length * (10 / length) ** (step / (repeats - 1)) for step in range(repeats)]
    show(0, HOUR)
    times = [anywhere(width) for width in zooms]
    return {
        "zoom, mean over all scales, ms": statistics.mean(times),
        "zoom out to the whole log, ms": statistics.median(zoom_out() for _ in range(repeats // 4)),
        "seek the view, a quarter of the log wide, ms": statistics.median(
            anywhere(length / 4) for _ in range(repeats // 4)
        ),
        "seek the view, an hour wide, ms": statistics.median(
            anywhere(HOUR) for _ in range(repeats)
        ),
    }


def console(path: Path, launched: float, repeats: int, busy: bool) -> dict[str, float]:
    from ui.console.models.console import Console
    from ui.console.models.library import Library
    from ui.console.models.preferences import Preferences
    from ui.console.shell.application import application

    library = Library()
    replay = library.replay(path)
    app, model = application(offscreen=True), Console(library, Preferences(), replay)

    from ui.console.shell.window import Window

    window = Window(model)
    window.resize(*SIZE)
    window.show()

    def until(condition: Callable[[], object]) -> None:
        while model.poll() or not condition():
            app.processEvents()
            replay.worker.wait(0.01) if not replay.worker.idle else time.sleep(0.005)
        app.processEvents()

    def at_once(request: Callable[[], object]) -> None:
        request()
        replay.poll()
        replay.worker.wait(60)
        model.poll()
        app.processEvents()

    until(lambda: model.readings and replay.envelope)
    found = {"first picture, s": time.time() - launched}
    until(lambda: replay.settled)
    assert replay.advisor
    found["first advice, s"] = time.time() - launched
    until(lambda: busy or not replay.surveying)
    log = replay.log

    def seek(tick: int) -> tuple[float, float]:
        began = time.perf_counter()
        replay.seek(tick)
        while replay.frame.tick != replay.tick:
            replay.worker.wait(60)
            replay.worker.deliver()
        model.poll()
        app.processEvents()
        drawn = time.perf_counter()
        at_once(lambda: None)
        assert replay.settled
        assert not replay.frame.pending
        return 1e3 * (drawn - began), 1e3 * (time.perf_counter() - began)

    # Moments that differ from run to run, so that the first round may have to go to the disk.
    ticks = random.sample(range(log.start + 2 * HOUR, log.stop), repeats)
    for note in ("first visit", "in the file cache"):
        pictures, advised = zip(*map(seek, ticks), strict=True)
        found[f"seek, all instruments, {note}, ms"] = statistics.median(pictures)
        found[f"seek, with the advice, {note}, ms"] = statistics.median(advised)
    found |= view_times(
        log.stop - log.start,
        repeats,
        lambda start, width: at_once(lambda: replay.view.show(log.start + start, width)),
    )

    from PySide6.QtCore import QTimer

    frames: set[int] = set()
    replay.seek(log.start + 3 * HOUR)
    until(lambda: replay.settled)
    model.changed.observe(lambda: frames.add(replay.frame.tick))
    replay.set_speed(60)
    replay.play(True)
    QTimer.singleShot(3000, app.exit)
    found["frames a second at 60 times"] = 1e3 / timed(app.exec) * len(frames)
    window.end()
    return found


def peer(path: Path, launched: float, repeats: int) -> dict[str, float]:
    import numpy as np
    import pyqtgraph as pg

    import dpsim

    app, log = pg.mkQApp(), dpsim.open_log(path)
    drift = log.read(log.start, log.stop, ["drift"])["drift"]
    plot = pg.PlotWidget()
    plot.resize(1500, 150)  # as the console's timeline
    plot.setRange(xRange=(0, len(drift)), yRange=(0, 30), padding=0)
    plot.show()
    plot.setDownsampling(auto=True, mode="peak")
    plot.setClipToView(True)
    plot.plot(np.arange(len(drift), dtype=np.float64), drift, skipFiniteCheck=True)
    plot.grab()
    found = {"first picture, s": time.time() - launched}

    def show(start: int, width: int) -> None:
        plot.setXRange(start, start + width, padding=0)
        app.processEvents()
        plot.viewport().repaint()

    return found | view_times(len(drift), repeats, show)


def measure(subject: str, path: Path, options: argparse.Namespace) -> dict[str, float]:
    command = [sys.executable, __file__, str(path), str(path), "--repeats", str(options.repeats)]
    command += ["--busy"] * options.busy + ["--subject", subject, "--launched", str(time.time())]
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    child, peak = psutil.Popen(command, stdout=subprocess.PIPE, env=environment), 0
    while child.poll() is None:
        peak = max(peak, child.memory_info().rss)
        time.sleep(0.05)
    return json.loads(child.stdout.read()) | {"peak memory, MB": peak / 1e6}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("long", type=Path)
    parser.add_argument("day", type=Path)
    parser.add_argument("--repeats", type=int, default=40)
    parser.add_argument("--busy", action="store_true", help="do not wait for the timeline's advice")
    parser.add_argument("--subject", help=argparse.SUPPRESS)
    parser.add_argument("--launched", type=float, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.subject == "console":
        print(json.dumps(console(options.long, options.launched, options.repeats, options.busy)))
    elif options.subject == "peer":
        print(json.dumps(peer(options.long, options.launched, options.repeats)))
    else:
        day, long = (measure("console", path, options) for path in (options.day, options.long))
        other = measure("peer", options.long, options)
        print("| | One day | Long log | Long / day | pyqtgraph | pyqtgraph / long |")
        print("|---|---|---|---|---|---|")
        for name, value in long.items():
            theirs = other.get(name, math.nan)
            cells = day[name], value, value / day[name], theirs, theirs / value
            texts = ("" if math.isnan(c) else f"{c:,.{2 if c < 10 else 0}f}" for c in cells)
            print(f"| {name} | {' | '.join(texts)} |")


if __name__ == "__main__":
    main()
