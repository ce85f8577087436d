"""Build both wheels, and use them from another folder with nothing of the checkout on the path."""

import os
import subprocess
import sys
import tempfile
import zipfile
from importlib.metadata import PathDistribution, packages_distributions
from pathlib import Path

import grimp
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet"]
PACKAGES = ["agent", "dpsim", "icm", "ui", "weather_data"]
FOR_INSTALLING = {"icm/pyproject.toml", "icm/LICENSE"}
COMMANDS = [
    "simulate --days 1 --scenario faults --out log.zarr",
    "console log.zarr --screenshot replay.png",
    "capability --vessel supply --json",
]


def install(project: Path, packages: list[str], site: Path) -> None:
    """Build the wheel of `project`, which must hold exactly `packages`, and install it."""
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", site, project], check=True)
    (wheel,) = site.glob("*.whl")
    tracked = subprocess.check_output(["git", "ls-files", *packages], cwd=ROOT, text=True)
    held = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    if wrong := held ^ (set(tracked.splitlines()) - FOR_INSTALLING):
        sys.exit(f"{wheel.name} lacks, or should not hold, {sorted(wrong)}")
    subprocess.run([*PIP, "install", "--no-deps", "--target", site, wheel], check=True)


def run(site: Path, *arguments: str | Path) -> None:
    environment = os.environ | {"PYTHONPATH": str(site)}
    command = [sys.executable, *arguments]
    subprocess.run(command, cwd=site.parent, env=environment, stdout=subprocess.DEVNULL, check=True)


def check_requirements_of_icm(site: Path) -> None:
    """Every library that icm imports must be one that it asks for, and the other way round."""
    wanted = PathDistribution(next(site.glob("*.dist-info"))).requires or []
    asked = {canonicalize_name(Requirement(each).name) for each in wanted}
    imported = grimp.build_graph("icm", include_external_packages=True, cache_dir=None).modules
    owners = packages_distributions()
    used = {canonicalize_name(owners[name][0]) for name in imported - {"icm"} if name in owners}
    if asked != used:
        sys.exit(f"icm/pyproject.toml and the imports of icm differ by {sorted(asked ^ used)}")


with tempfile.TemporaryDirectory(suffix=" é") as scratch:
    whole, alone = Path(scratch, "dpwatch-site"), Path(scratch, "icm-site")
    install(ROOT, PACKAGES, whole)
    for command in COMMANDS:
        run(whole, whole / "bin" / "dpwatch", *command.split())
    install(ROOT / "icm", ["icm"], alone)
    check_requirements_of_icm(alone)
print("Both wheels hold every file, and dpwatch runs from another folder.")
