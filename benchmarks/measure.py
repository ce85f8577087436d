"""Time one `dpwatch` command in a process of its own, start-up included."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    wall: float  # s
    cpu: float  # s
    memory: float  # MB resident at the peak


def measure(*arguments, folder=None):
    command = [sys.executable, "-P", "-m", "ui.cli", *map(str, arguments)]
    began, before, peak = time.perf_counter(), os.times(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, cwd=folder) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    if process.returncode:
        sys.exit(f"dpwatch {arguments[0]} failed")
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return Cost(time.perf_counter() - began, cpu, peak / 1e6)
