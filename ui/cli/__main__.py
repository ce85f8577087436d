"""Runs the command line as `python -m ui.cli`, which is how `demo` starts a child process."""

from . import main

main()
