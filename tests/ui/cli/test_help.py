import subprocess
import sys

SCRIPT = """
import atexit, sys
heavy = {"numpy", "pandas", "numba", "pydantic", "PySide6", "tensorflow", "matplotlib"}
atexit.register(lambda: print("loaded:", sorted(heavy & set(sys.modules))))
from ui.cli import main
main()
"""


def test_help_lists_every_command_without_importing_the_heavy_libraries(pytestconfig):
    command = [sys.executable, "-c", SCRIPT, "--help"]
    printed = subprocess.check_output(command, cwd=pytestconfig.rootpath, text=True)
    commands = "demo weather simulate export dataset train evaluate console vessel operability"
    for name in [*commands.split(), "capability", "moe", "reproduce"]:
        assert f"\n  {name} " in printed
    assert "loaded: []" in printed
