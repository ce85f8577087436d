"""Restate the names and definitions that are written for 5 and 10 m, for another watch circle."""

import re

from icm import Requirements

from ..drift import CLASSES, INNER_RING

_RING = re.compile(r"(?<![\d.])(5|10)(?= ?m\b|-10m\b)")


def at_circle(text: str, circle: float) -> str:
    """Return one of our own texts with 5 m replaced by `circle` (m), and 10 m by twice that."""
    return _RING.sub(lambda ring: f"{int(ring[0]) * circle / INNER_RING:g}", text)


def class_names(circle: float) -> list[str]:
    return [at_circle(name, circle) for name in CLASSES]


def reworded(requirements: Requirements, circle: float) -> Requirements:
    texts = "name", "definition"
    moe = [
        each.model_copy(update={text: at_circle(getattr(each, text), circle) for text in texts})
        for each in requirements.moe
    ]
    return requirements.model_copy(update={"moe": moe})
