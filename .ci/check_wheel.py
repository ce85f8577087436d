"""Build the wheel, and use it from another folder with nothing of the checkout on the path."""

import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ["agent", "dpsim", "icm", "ui", "weather_data"]
COMMANDS = [
    "simulate --days 1 --scenario faults --out log.zarr",
    "console log.zarr --screenshot replay.png",
    "capability --vessel supply --json",
]

with tempfile.TemporaryDirectory(suffix=" é") as scratch:
    folder = Path(scratch)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    (wheel,) = folder.glob("*.whl")
    tracked = subprocess.check_output(["git", "ls-files", *PACKAGES], cwd=ROOT, text=True)
    if missing := set(tracked.splitlines()) - set(zipfile.ZipFile(wheel).namelist()):
        sys.exit(f"The wheel lacks {sorted(missing)}")

    site = folder / "site"
    subprocess.run([*pip, "install", "--no-deps", "--target", site, wheel], check=True)
    for command in COMMANDS:
        subprocess.run(
            [sys.executable, site / "bin" / "dpwatch", *command.split()],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(site)},
            stdout=subprocess.DEVNULL,
            check=True,
        )
print(f"{wheel.name} holds every file, and runs from another folder.")
