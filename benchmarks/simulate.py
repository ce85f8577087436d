"""The whole `dpwatch simulate` command, start-up and writing included, beside MCSimPython.

    python benchmarks/simulate.py --days 73 730

Other options, such as --workers 1 or --weather FILE, go to the command. The peer runs on one core,
as it has no way to use more; see peer.py for how to install it and what it models.
"""

import argparse
import os
import tempfile
from pathlib import Path

from measure import measure
from peer import peer_speed

import dpsim
from weather_data.clock import STEP
from weather_data.spans import length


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
            out = Path(folder, "log")
            wall, cpu, peak = measure("simulate", "--out", out, "--days", days, *options)
            log = dpsim.open_log(out)
            speed = length(log.spans) * STEP / wall
            if number:  # the first run fills the cache of compiled code
                print(
                    f"{days:7.4g}{wall:8.2f}{cpu:8.2f}{speed:15,.0f}{speed / peer:8,.0f}"
                    f"{peak:11,.0f}{log.size / 1e6:9,.0f}  {len(log.breaks)}/{len(log.seams)}"
                )


if __name__ == "__main__":
    main()
