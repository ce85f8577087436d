import pytest

from agent import WhatIf

BEAM_SEA = {"wind_speed": 12, "wave_height": 2.3, "wave_period": 7}
BEAM_SEA |= {"wind_direction": 75, "wave_direction": 75}


@pytest.fixture(scope="session")
def in_beam_sea(on_station):
    """A live run that heads north in more of a sea than she can take on the beam."""
    return lambda **changes: on_station(**(BEAM_SEA | changes))


@pytest.fixture(scope="session")
def ask(bundled):
    """Return `WhatIf` at the latest tick of a run."""
    return lambda run, **options: WhatIf(run, bundled.advise(run, run.stop - 1), **options)
