"""Read weather files, check them, bridge their gaps and interpolate them to 2 Hz.

`read` turns files into records, `Weather` makes records ready to simulate, and `Weather.window`
gives the 2 Hz series. docs/weather.md is the manual.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
