"""Run the live console for many frames, to check for flat memory, a clean exit and its frame rate.

    python benchmarks/console_soak.py --frames 20000
    python benchmarks/console_soak.py --rate 30

The soak is drawn offscreen at 100 times real time, as fast as it can. Meanwhile the operator
leaves, is recalled, acknowledges and gives orders, the instructor injects squalls and faults, and
the palette changes.

`--rate` counts the frames that are painted in a beam sea in which the card says STAY, so that what
would help is worked out in full again and again. The same run without that is the baseline.
"""

import argparse
import itertools
import sys
import threading
import time
from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
import psutil
from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer

import dpsim
from agent.watchkeeping.exercise import plan
from agent.watchkeeping.orders import choose_gain
from dpsim.scenario import GpsDropout, Scenario, Squall, ThrusterLoss
from dpsim.scenario.description import HeadingPlan
from ui.console.models import session
from ui.console.models.console import Console
from ui.console.models.library import Library
from ui.console.models.live import Live
from ui.console.models.look_ahead import LookAhead
from ui.console.models.preferences import Preferences
from ui.console.shell.application import application
from ui.console.shell.window import Window
from weather_data import Weather
from weather_data.clock import HOUR

SAMPLES = 20
FLAT = 10.0  # MB of growth over the second half
LEAST_RATE = 30  # frames a second
RATE_SPEEDS = 20, 100  # Below 15 times real time there are fewer than 30 samples a second to show.
BEAM_SEA = {"wind_speed": 10, "wave_height": 1.9, "wave_period": 6.5, "current_speed": 0.1}


class PaintTimes(QObject):
    """Notes when each new frame of `live` is painted in the widget that it filters."""

    def __init__(self, live: Live) -> None:
        super().__init__()
        self.live, self.tick = live, 0
        self.times: list[float] = []
        self.outlooks: set[int] = set()  # the ticks of those that were shown

    def eventFilter(self, widget: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.Paint and self.live.frame.tick != self.tick:
            self.tick = self.live.frame.tick
            self.times.append(time.perf_counter())
            if outlook := self.live.outlook:
                self.outlooks.add(outlook.advice.tick)
        return False


def painted(speed: int, seconds: float) -> PaintTimes:
    """Play a live run in a beam sea for `seconds` under Qt's own event loop, at 1920 x 1080."""
    app, library = application(offscreen=True), Library()
    directions = {"wind_direction": 90, "wave_direction": 90, "current_direction": 270}
    weather = Weather.steady(days=2, **BEAM_SEA, **directions)
    scenario = Scenario(heading=HeadingPlan(mode="fixed", heading=0))
    opening = weather.start + 12 * HOUR
    exercise = plan(library.advisor(), weather, dpsim.load_vessel(), scenario, None, opening)
    live = Live(exercise, library.advisor())
    live.play(False)
    window = Window(Console(library, Preferences(), live))
    window.resize(1920, 1080)
    window.show()
    while not live.complete:
        app.processEvents()
        time.sleep(0.01)
    window.desk.slots["plot"].stack.widget(0).installEventFilter(paints := PaintTimes(live))
    live.set_speed(speed)
    live.play(True)
    QTimer.singleShot(round(1000 * seconds), (loop := QEventLoop()).quit)
    loop.exec()
    window.end()
    return paints


def frame_rate(seconds: float) -> bool:
    """Print the frame rate with and without what would help, and return whether it is enough."""
    print("Speed  What would help  Answers  Frames a second  Worst second  Longest gap, ms")
    enough = True
    for speed, looking in itertools.product(RATE_SPEEDS, (False, True)):
        with nullcontext() if looking else patch.object(LookAhead, "due", return_value=False):
            paints = painted(speed, seconds)
        times = np.array(paints.times) - paints.times[0]
        rate, worst = (len(times) - 1) / times[-1], np.bincount(times.astype(int))[:-1].min()
        print(
            f"{speed:5}  {'on' if looking else 'off':>15}  {len(paints.outlooks):7}  {rate:15.1f}  "
            f"{worst:12}  {1000 * np.diff(times).max():15.0f}"
        )
        enough &= not looking or (rate >= LEAST_RATE and len(paints.outlooks) > 1)
    return enough


def soak(frames: int) -> bool:
    """Print the memory over this many frames, and return whether it is flat and nothing failed."""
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
    commands = itertools.cycle(
        ["day", "plot", "night", "truth", "head up", "dusk", "instructor", "failure"]
    )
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
            console.drill.inject(next(events))
        if frame % 2000 == 1000 and console.orders.available:
            console.orders.propose(choose_gain)
            console.orders.confirm()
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
    return not (errors or threads or growth > FLAT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--frames", type=int, default=20_000)
    choice.add_argument("--rate", type=float, metavar="SECONDS", help="the length of each run")
    options = parser.parse_args()
    sys.exit(0 if (frame_rate(options.rate) if options.rate else soak(options.frames)) else 1)


if __name__ == "__main__":
    main()
