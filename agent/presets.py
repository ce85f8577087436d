"""The networks that can be trained, by name."""

from typing import NamedTuple


class Preset(NamedTuple):
    hidden: tuple[int, ...]  # units in each ReLU layer
    # Metres. Telling bands of drift apart within a class lets every quiet minute teach something.
    band_edges: tuple[float, ...]
    learning_rate: float  # Adam's, at the start of a cosine decay
    weight_decay: float
    epochs: int


PRESETS = {
    "default": Preset((96, 48), (1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 6, 7.5, 14, 25), 3e-3, 0.05, 24),
    # Van der Waa, van Diggelen, Neerincx and Raaijmakers, ICAART 2018
    "paper": Preset((1536, 256, 64), (), 1e-3, 0.0, 8),
}
