"""Time replay of a long log beside a one-day log, and beside pyqtgraph's own downsampling.

    dpwatch simulate --out long.zarr
    dpwatch simulate --days 1 --out day.zarr
    python benchmarks/console_replay.py long.zarr day.zarr

Each subject runs in a process of its own, drawn offscreen at 1920 x 1080. A first picture is timed
from the start of that process, and all else from the request to the finished pixels. pyqtgraph
gets the drift channel alone, with peak downsampling and clipping to the view; it needs about 3 GB
for two years.

The timeline's advice is first worked out afresh, in a process of its own. With --busy it is instead
still being worked out while the rest is timed. The review's plots are panned by a drag of the
mouse, and only frames with newly read data count.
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
from functools import partial
from pathlib import Path
from typing import Any

import psutil

SIZE = 1920, 1080
HOUR = 7200  # ticks
# Eight channels on eight axes. Two are directions, and the wind's crosses the bow all the time.
CHANNELS = [
    *("drift", "risk", "anemometer_speed", "anemometer_angle", "gyro_heading"),
    *("wave_elevation", "thruster_3_feedback", "power"),
]
# 20 hours is near the widest view that is drawn from the samples, and not from their summaries.
PANNED = {"an hour": HOUR, "20 hours": 20 * HOUR, "a month": 720 * HOUR, "a year": 8760 * HOUR}
PAN_SECONDS = 3
PAN_STEP = 8, 5  # The mouse reports every 8 ms, and moves by 5 pixels.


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


def open_window(path: Path) -> tuple[Any, Any, Callable[[Callable[[], object]], None]]:
    """Return Qt's application, a window on the log, and a way to run it until a condition."""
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

    return app, window, until


def filling(path: Path, launched: float) -> dict[str, float]:
    _, window, until = open_window(path)
    model = window.console
    until(lambda: model.session.settled and model.session.looked_ahead)
    model.show_review(True)
    until(lambda: not model.session.surveying and model.session.complete)
    window.end()
    return {"working out all advice and incidents, s": time.time() - launched}


def review(path: Path, launched: float) -> dict[str, float]:
    """Open the review as soon as the window is there, and later go to the worst incidents."""
    app, window, until = open_window(path)
    model, replay, page = window.console, window.console.session, window.console.review
    until(lambda: model.readings and replay.envelope)
    model.show_review(True)
    until(lambda: page.found)
    found = {"the list, from the start of the process, s": time.time() - launched}
    model.show_review(False)  # so that the memory holds all that the desk needs too
    until(lambda: replay.complete)
    model.show_review(True)

    def go(row: object) -> None:
        page.go_to(row)
        model.poll()
        until(lambda: replay.reviewer.idle)

    times = []
    for row in page.rows[:20]:
        times.append(timed(partial(go, row)))
        until(lambda: replay.complete)
    found["go to an incident's plots, ms"] = statistics.median(times)
    page.plot(CHANNELS)
    log = replay.log
    for name, width in PANNED.items():
        replay.view.show((log.start + log.stop) / 2 - width, width)
        until(lambda: replay.settled)
        room = 2 * width <= log.stop - log.start  # The drag moves the view by nearly its width.
        rate = pan(app, window) if room else math.nan
        found[f"pan eight channels, {name} wide, frames a second"] = rate
    window.end()
    return found


def pan(app: Any, window: Any) -> float:
    """Drag the plots to and fro across the window, and return the frames a second."""
    from PySide6.QtCore import QPoint, Qt, QTimer
    from PySide6.QtTest import QTest

    plots, page, drawn = window.review.plots, window.console.review, set()
    draw, began, (interval, step) = plots.draw, time.perf_counter(), PAN_STEP
    plots.draw = lambda *arguments: (drawn.add(page.plot_revision), draw(*arguments))

    def place() -> QPoint:
        travelled = step * 1e3 * (time.perf_counter() - began) / interval
        return QPoint(200 + round(abs(travelled % 2400 - 1200)), plots.height() // 2)

    mouse = QTimer(interval=interval, timerType=Qt.TimerType.PreciseTimer)
    mouse.timeout.connect(lambda: QTest.mouseMove(plots, place()))
    QTest.mousePress(plots, Qt.MouseButton.LeftButton, pos=place())
    mouse.start()
    QTimer.singleShot(1000 * PAN_SECONDS, app.exit)
    seconds = timed(app.exec) / 1e3
    mouse.stop()
    QTest.mouseRelease(plots, Qt.MouseButton.LeftButton, pos=place())
    del plots.draw
    return len(drawn) / seconds


def console(path: Path, launched: float, repeats: int, busy: bool) -> dict[str, float]:
    app, window, until = open_window(path)
    model, replay = window.console, window.console.session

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
    replay.play(False)
    model.show_review(True)
    found["the list, from the click, s"] = timed(lambda: until(lambda: model.review.found)) / 1e3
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
        time.sleep(0.02)
    return json.loads(child.stdout.read()) | {"peak memory, MB": peak / 1e6}


def measure_console(path: Path, options: argparse.Namespace) -> dict[str, float]:
    import agent
    import dpsim
    from agent.replay.timeline import AdviceTimeline

    AdviceTimeline(dpsim.open_log(path), agent.Advisor.load()).cache.discard()
    if options.busy:
        return measure("console", path, options)
    fill, found, reviewed = (
        measure(each, path, options) for each in ("filling", "console", "review")
    )
    for doing, figures in (("working it out", fill), ("in the review", reviewed)):
        figures[f"peak memory, {doing}, MB"] = figures.pop("peak memory, MB")
    return found | fill | reviewed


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
    elif options.subject in ("filling", "review"):
        subject = filling if options.subject == "filling" else review
        print(json.dumps(subject(options.long, options.launched)))
    elif options.subject == "peer":
        print(json.dumps(peer(options.long, options.launched, options.repeats)))
    else:
        day, long = (measure_console(path, options) for path in (options.day, options.long))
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
