"""The panels of the desk. A new panel is one file here and one line in `PANELS`.

A panel is a widget that is made from `(console, theme)` and has a `title`. `PANELS` gives each its
slot on the desk. Panels that share a slot become tabs.
"""

from .advice import AdvicePanel
from .alerts import AlertPanel
from .capability import CapabilityPlot
from .environment import EnvironmentPanel
from .failure import FailurePanel
from .lists import ActionList, BookmarkList
from .position import PositionPlot
from .sensors import SensorPanel
from .thrusters import ThrusterPanel
from .trends import TrendPanel
from .why import WhyPanel

# The slots of each column from the top down, with their relative heights.
COLUMNS = (
    {"advice": 350, "why": 190},
    {"plot": 370, "trends": 170},
    {"thrusters": 182, "environment": 142, "sensors": 124, "alerts": 92},
)

PANELS = (
    (AdvicePanel, "advice"),
    (WhyPanel, "why"),
    (FailurePanel, "why"),
    (PositionPlot, "plot"),
    (CapabilityPlot, "plot"),
    (TrendPanel, "trends"),
    (BookmarkList, "trends"),
    (ActionList, "trends"),
    (ThrusterPanel, "thrusters"),
    (EnvironmentPanel, "environment"),
    (SensorPanel, "sensors"),
    (AlertPanel, "alerts"),
)
