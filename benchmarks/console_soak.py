"""Run the live console for many frames, to check for flat memory and a clean exit.

    python benchmarks/console_soak.py --frames 20000

It is drawn offscreen at 100 times real time, as fast as it can. Meanwhile the operator leaves, is
recalled and acknowledges, the instructor injects squalls and faults, and the palette changes.
"""

import argparse
import itertools
import sys
import threading
import time

import numpy as np
import psutil

import dpsim
from agent.watchkeeping.exercise import plan
from dpsim.scenario import GpsDropout, Squall, ThrusterLoss
from ui.console.models import session
from ui.console.models.console import Console
from ui.console.models.library import Library
from ui.console.models.live import Live
from ui.console.models.preferences import Preferences
from ui.console.shell.application import application
from ui.console.shell.window import Window
from weather_data import Weather

SAMPLES = 20
FLAT = 10.0  # MB of growth over the second half


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--frames", type=int, default=20_000)
    frames = parser.parse_args().frames
    session.MIN_FRAME_SECONDS = 0.0
    errors: list[BaseException] = []
    sys.excepthook = lambda _kind, error, _trace: errors.append(error)

    app, library = application(offscreen=True), Library()
    exercise = plan(
        library.advisor(), Weather.bundled(), dpsim.load_vessel(), dpsim.load_scenario()
    )
    live = Live(exercise, library.advisor())
    console = Console(library, Preferences(), live)
    window = Window(console)
    window.show()
    events = itertools.cycle([Squall(wind=18), ThrusterLoss(duration=5), GpsDropout(duration=1)])
    commands = itertools.cycle(["day", "plot", "night", "truth", "head up", "dusk", "instructor"])
    memory, recalls, began = [], 0, time.perf_counter()
    for frame in range(frames):
        shown = live.frame
        while live.frame is shown or live.starting:
            live.worker.wait(0.05) if not live.worker.idle else time.sleep(0.001)
            console.poll()
        app.processEvents()
        if frame % 2000 == 100 and console.keeper.shown.may_leave:
            console.leave()
        if frame % 2000 == 200:
            console.inject(next(events))
        if frame % 100 == 0:
            recalls += bool(console.keeper.recall)
            console.acknowledge()
            live.set_speed(100)
        if frame % 250 == 0:
            window.menus.actions[next(commands)].trigger()
        if (frame + 1) % (frames // SAMPLES) == 0:
            memory.append(psutil.Process().memory_info().rss / 1e6)
    seconds = time.perf_counter() - began
    window.end()

    threads = [each.name for each in threading.enumerate() if each.name.startswith("console")]
    half = memory[len(memory) // 2 - 1 :]
    growth = np.polyfit(np.linspace(0, 1, len(half)), half, 1)[0]
    hours = (live.frame.tick - exercise.opening) / 7200
    print(f"{frames:,} frames in {seconds:.0f} s, {hours:.1f} simulated hours, {recalls} recalls")
    print("Memory, MB:", *(f"{each:.0f}" for each in memory))
    print(
        f"Growth over the second half: {growth:.1f} MB; errors: {errors}; threads left: {threads}"
    )
    sys.exit(1 if errors or threads or growth > FLAT else 0)


if __name__ == "__main__":
    main()
