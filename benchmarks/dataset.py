"""Building a dataset and scoring it, beside simulating its log: whole commands, with start-up.

    python benchmarks/dataset.py --days 73 730

Other options, such as --weather FILE or --scenario faults, go to `dpwatch simulate`.
"""

import argparse
import itertools
import os
import tempfile
import time
from pathlib import Path

from measure import measure

import agent

WINDOW = 1200  # samples: ten minutes
BATCHES = 200


def chain(folder, days, options):
    log, dataset = folder / "log", folder / "dataset"
    return {
        "simulate": measure("simulate", "--days", days, "--out", log, *options),
        "dataset": measure("dataset", log, "--out", dataset),
        "evaluate": measure("evaluate", dataset, "--out", folder / "report"),
    }


def windows_a_second(path):
    began = time.perf_counter()
    batches = agent.load_dataset(path).windows("train", WINDOW, seed=0)
    count = sum(len(batch.label) for batch in itertools.islice(batches, BATCHES))
    return count / (time.perf_counter() - began)


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--days", type=float, nargs="+", default=[73, 730])
    arguments, options = parser.parse_known_args()

    with tempfile.TemporaryDirectory() as folder:
        chain(Path(folder), 1, options)  # fills the cache of compiled code
    for days in arguments.days:
        with tempfile.TemporaryDirectory() as folder:
            steps = chain(Path(folder), days, options)
            print(f"{days:g} days on {os.cpu_count()} cores")
            for name, (wall, cpu, memory) in steps.items():
                share = wall / steps["simulate"][0]
                print(f"  {name:<9}{wall:6.1f} s{cpu:7.1f} s CPU{memory:7,.0f} MB{share:6.2f} x")
            rate = windows_a_second(Path(folder, "dataset"))
            print(f"  {rate:,.0f} shuffled windows of {WINDOW} samples a second", flush=True)


if __name__ == "__main__":
    main()
