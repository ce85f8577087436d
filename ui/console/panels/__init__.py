"""The panels of the desk. A new panel is one file here and one line in `PANELS`.

A panel is a widget made from `(console, theme)` with a `title`. Panels in one slot become tabs.
"""

from .advice import AdvicePanel
from .alerts import AlertPanel
from .capability import CapabilityPlot
from .environment import EnvironmentPanel
from .lists import ActionList, BookmarkList
from .position import PositionPlot
from .sensors import SensorPanel
from .thrusters import ThrusterPanel
from .trends import TrendPanel
from .why import WhyPanel

# Each column's slots from the top, with their shares of its height.
COLUMNS = (
    {"advice": 350, "why": 190},
    {"plot": 370, "trends": 170},
    {"thrusters": 205, "environment": 150, "sensors": 72, "alerts": 113},
)

PANELS = (
    (AdvicePanel, "advice"),
    (WhyPanel, "why"),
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
