"""Scoring every minute with the bundled model, beside simulating it; and single calls.

python benchmarks/advice.py --days 730
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

import agent
import dpsim
from weather_data.clock import HOUR, MINUTE

SEEKS = 20


def timed(work):
    """The result of `work()`, and its seconds on the clock and of CPU."""
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    return result, (time.perf_counter() - wall, time.process_time() - cpu)


def bulk(advisor, folder, days):
    times = {}
    log, times["simulate"] = timed(lambda: dpsim.simulate(folder / "log", days=days))
    dataset, times["dataset"] = timed(lambda: agent.build_dataset(log, folder / "dataset"))
    _, times["advice from the dataset"] = timed(lambda: advisor.advise_rows(dataset))
    _, times["advice from the log"] = timed(lambda: advisor.timeline(log))
    return log, times


def milliseconds(advise, ticks):
    return 1e3 * np.median([timed(lambda tick=tick: advise(tick))[1][0] for tick in ticks])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=float, default=73)
    days = parser.parse_args().days
    advisor = agent.Advisor.load()
    with tempfile.TemporaryDirectory() as folder:
        bulk(advisor, Path(folder, "warm"), 1)  # fills the cache of compiled code
        log, times = bulk(advisor, Path(folder), days)
        for name, (wall, cpu) in times.items():
            shares = np.divide((wall, cpu), times["simulate"])
            print(f"{name:<24}{wall:6.1f} s{shares[0]:6.2f} x{cpu:8.1f} s CPU{shares[1]:6.2f} x")
        ticks = np.random.default_rng(0).integers(log.start + 2 * HOUR, log.stop, SEEKS)
        first_visits = [agent.Advisor(advisor.model) for _ in ticks]
        now, watch = (log.start + log.stop) // 2 // MINUTE * MINUTE, advisor.watch(log)
        for name, advise, when in (
            ("seek, first visit", lambda tick: first_visits.pop().advise(log, tick), ticks),
            ("seek, record at hand", lambda tick: advisor.advise(log, tick), ticks),
            ("next minute", watch.advise, range(now, now + HOUR, MINUTE)),
            ("between minutes", watch.advise, range(now + HOUR, now + HOUR + MINUTE)),
        ):
            print(f"{name:<24}{milliseconds(advise, when):6.1f} ms")


if __name__ == "__main__":
    main()
