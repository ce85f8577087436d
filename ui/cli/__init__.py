"""The `dpwatch` command. Each command imports its heavy libraries when it runs."""

import io
import sys

import typer

from .advise import advise
from .capability import capability
from .console import console
from .dataset import dataset
from .debrief import debrief
from .demo import demo
from .evaluate import evaluate
from .export import export
from .help import use_plain_help
from .importing import import_
from .moe import moe
from .operability import operability
from .outputs import claims
from .report import report
from .reproduce import reproduce
from .simulate import simulate
from .train import train
from .vessel import vessel
from .weather import app as weather

app = typer.Typer(
    help="Simulate a vessel on dynamic positioning, and advise whether the operator may leave.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(demo)
app.command()(capability)
app.command()(operability)
app.command()(simulate)
app.command("import")(import_)
app.command()(export)
app.command()(report)
app.command()(dataset)
app.command()(train)
app.command()(evaluate)
app.command()(advise)
app.command()(moe)
app.command()(reproduce)
app.command()(console)
app.command()(debrief)
app.add_typer(vessel, name="vessel")
app.add_typer(weather, name="weather")
use_plain_help(app)


def main() -> None:
    """Run the command line. A user's mistake ends in one message, with no traceback."""
    from weather_data import InputError

    # A redirected stream may use a narrow encoding, such as cp1252, which lacks a name's letters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with claims:
            app()
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}")
