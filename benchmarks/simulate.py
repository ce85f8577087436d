"""The whole `dpwatch simulate` command, start-up and writing included, beside MCSimPython.

    python benchmarks/simulate.py --days 73 730

Other options, such as --workers 1 or --weather FILE, go to the command. The peer runs on one core,
as it has no way to use more; see peer.py for how to install it and what it models.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from peer import peer_speed

import dpsim
from dpsim.spans import length
from weather_data.clock import STEP

COMMAND = [sys.executable, "-c", "import ui.cli; ui.cli.main()", "simulate"]


def run(out, days, options):
    """Seconds on the clock, seconds of CPU, and the peak of resident memory in bytes."""
    began, before, peak = time.perf_counter(), os.times(), 0
    command = [*COMMAND, "--out", out, "--days", str(days), *options]
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    if process.returncode:
        sys.exit(process.returncode)
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return time.perf_counter() - began, cpu, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--days", type=float, nargs="+", default=[73, 730])
    parser.add_argument("--folder", help="where to write; the temporary folder by default")
    arguments, options = parser.parse_known_args()

    peer = peer_speed()
    print(f"MCSimPython: {peer:,.0f} simulated s per s; {os.cpu_count()} cores")
    print("   days  wall s   CPU s  simulated s/s  x peer  memory MB  disk MB  breaks/seams")
    for number, days in enumerate([1 / 24, 1 / 24, *arguments.days]):
        with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
            wall, cpu, peak = run(Path(folder, "log"), days, options)
            log = dpsim.open_log(Path(folder, "log"))
            speed = length(log.spans) * STEP / wall
            if number:  # the first run fills the cache of compiled code
                print(
                    f"{days:7.4g}{wall:8.2f}{cpu:8.2f}{speed:15,.0f}{speed / peer:8,.0f}"
                    f"{peak / 1e6:11,.0f}{log.size / 1e6:9,.0f}  {len(log.breaks)}/{len(log.seams)}"
                )


if __name__ == "__main__":
    main()
