"""`python -m ui.cli`, which is how a command starts another in a child process."""

from . import main

main()
