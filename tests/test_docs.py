"""The manual's examples run as they stand, each page in an empty folder, and its links lead on."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from ui.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def blocks(page):
    """Language, the file name that may follow it, and text of each fenced block."""
    return re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(text):
    lines = text.replace("\\\n", " ").splitlines()
    return [words for line in lines if (words := shlex.split(line.removeprefix("$ "), True))]


@each_page
def test_examples_run(page, dpwatch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, file_name, text in blocks(page):
        if file_name:
            Path(file_name).write_text(text, "utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)
        elif language == "bash":
            for program, *arguments in commands(text):
                assert program == "dpwatch"
                outcome = dpwatch(*arguments)
                assert outcome.code == 0, f"{arguments}: {outcome.err}"


@each_page
def test_long_examples_name_real_commands_and_options(page):
    lines = "".join(text for language, _, text in blocks(page) if language == "console")
    for line in re.findall(r"^(?:\$ )?dpwatch .*", lines.replace("\\\n", " "), re.M):
        (words,) = commands(line)
        command = typer.main.get_command(app)
        for word in words[1:]:
            if hasattr(command, "commands") and not word.startswith("-"):
                command = command.commands[word]
        known = {"--help"} | {name for option in command.params for name in option.opts}
        assert {word.split("=")[0] for word in words if word.startswith("--")} <= known, line


@each_page
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}
