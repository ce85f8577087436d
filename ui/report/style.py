"""The colours and the look that the reports' plots share."""

from matplotlib.axes import Axes
from matplotlib.dates import ConciseDateFormatter

# A result is drawn in the blues, what it is compared with in amber, and a limit in red.
DARK, LIGHT, AMBER, RED = "#1d3c67", "#8fb4dd", "#d97b00", "#e30019"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN = "#0072b2", "#e69f00", "#009e73"


def add_grid(axes: Axes) -> None:
    """Draw a faint grid behind the data, in place of the top and right of the frame."""
    axes.grid(color="#e8e8e8")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)


def label_dates(axes: Axes) -> None:
    """Label the x axis, which holds times, as briefly as is clear."""
    axes.xaxis.set_major_formatter(ConciseDateFormatter(axes.xaxis.get_major_locator()))
