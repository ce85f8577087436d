"""The datasheet that is stored with every dataset."""

import re

import jinja2

from weather_data.clock import DAY, to_text

from ..drift import CLASSES
from ..features.glossary import FEATURES
from .header import Header, SplitFigures
from .tracks import POSITION_CHANNELS, PREFIX

FEW_EPISODES = 30


def datasheet(header: Header) -> str:
    """Markdown that says what the dataset holds, where it came from and how to remake it."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("agent.dataset", "."),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(text=_plain, time=lambda tick: to_text(tick)[:16])
    return environment.get_template("datasheet.md.jinja").render(
        **dict(header),
        by_vessel=header.split_by_vessel,
        real_ship=header.real_ship,
        prefix=PREFIX,
        position_channels=POSITION_CHANNELS,
        classes=CLASSES,
        glossary=FEATURES,
        day=DAY,
        scarce=scarce_classes(header.figures["test"]),
        few=FEW_EPISODES,
    )


def scarce_classes(figures: SplitFigures) -> list[str]:
    """The classes with too few episodes for their scores to mean much."""
    counts = figures.episodes
    return [name for name, count in zip(CLASSES, counts, strict=True) if count < FEW_EPISODES]


def left_out_text(header: Header) -> str:
    """Count the minutes that are left out, by their reasons."""
    counts = (f"{count:,} {reason}" for reason, count in header.left_out.items() if count)
    return f"Minutes left out: {', '.join(counts)}"


def _plain(text: object) -> str:
    """Users' text, so that no Markdown viewer takes it for markup."""
    return re.sub(r"[\\`*\[\]<>|#]|\b_|_\b|&(?=\S)", r"\\\g<0>", " ".join(str(text).split()))
