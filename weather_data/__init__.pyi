from .bundle import bundled as bundled
from .errors import InputError as InputError
from .variables import VARIABLES as VARIABLES
from .variables import Means as Means
from .weather import Weather as Weather
