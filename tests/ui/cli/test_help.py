import re
import subprocess
import sys

import pytest
import typer

import dpsim
from ui.cli import app
from weather_data import InputError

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


def commands(command, *words):
    """Yield the words that run each command under `command`, and that command."""
    if not hasattr(command, "commands"):
        yield pytest.param(words, command, id=" ".join(words))
    for name, child in getattr(command, "commands", {}).items():
        yield from commands(child, *words, name)


each_command = pytest.mark.parametrize(
    ("words", "command"), [*commands(typer.main.get_command(app))]
)


@each_command
def test_help_shows_no_python_types_or_empty_placeholders(dpwatch, words, command):
    outcome = dpwatch(*words, "--help")
    assert outcome.code == 0
    assert re.findall(r"<[\w|\[\] ]+>|\[\]|\[\[|[{}]|x[<>]=|MORE_WEATHER", outcome.out) == []


@each_command
def test_every_option_and_argument_is_explained_in_a_sentence(dpwatch, words, command):
    shown = "".join(dpwatch(*words, "--help").out.split())
    for parameter in command.params:
        if not parameter.hidden:
            sentence = (parameter.help or "").partition("[default")[0].strip()
            assert re.match(r"(?!Of |For )[A-Z]\S* .*\.", sentence), parameter.name
            assert "".join(sentence.split()) in shown


@each_command
def test_the_list_of_commands_gives_each_summary_in_full(dpwatch, words, command):
    listed = "".join(dpwatch(*words[:-1], "--help").out.split())
    assert "".join(command.help.splitlines()[0].split()) in listed


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        *((command, "vessel") for command in ("simulate", "console", "capability", "operability")),
        *((command, "scenario") for command in ("simulate", "console")),
    ],
)
def test_help_lists_every_shipped_name_that_the_loader_knows(dpwatch, command, kind):
    with pytest.raises(InputError) as refusal:
        getattr(dpsim, f"load_{kind}")("no such name")
    names = str(refusal.value).rpartition(": ")[2].rstrip(".")
    assert "default, " in names
    assert names in " ".join(dpwatch(command, "--help").out.split())
