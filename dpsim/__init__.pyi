from .capability import assess_capability as assess_capability
from .scenario import Scenario as Scenario
from .scenario import load_scenario as load_scenario
from .vessel import Vessel as Vessel
from .vessel import load_vessel as load_vessel
