"""What all reports share: one self-contained HTML page, with users' text escaped."""

import base64
import io
from typing import Any

import jinja2
from markupsafe import Markup
from matplotlib.figure import Figure

from agent.watchkeeping.units import duration_text
from weather_data.clock import to_text

from .text import number, percent

_DOTS_PER_INCH = 110


def render(template: str, **values: Any) -> str:
    """Return the HTML of a file in `templates/`, filled in with `values`, which are escaped.

    In a template, `{{ figure | image("what it shows") }}` embeds a Matplotlib figure, and
    `number`, `percent`, `time` and `duration` format a value. The last two take ticks.
    """
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ui.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["image"] = _image
    environment.globals.update(number=number, percent=percent, time=to_text, duration=duration_text)
    return environment.get_template(template).render(**values)


def _image(figure: Figure, description: str) -> Markup:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=_DOTS_PER_INCH)
    encoded = base64.b64encode(png.getvalue()).decode("ascii")
    return Markup('<img alt="{}" src="data:image/png;base64,{}">').format(description, encoded)
