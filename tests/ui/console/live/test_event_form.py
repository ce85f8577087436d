from types import SimpleNamespace

from PySide6.QtWidgets import QLabel

import dpsim
from dpsim.scenario import Squall, ThrusterLoss
from ui.console.drawing.theme import Theme
from ui.console.live.event_form import EventForm
from ui.console.models.preferences import Preferences


def test_a_thruster_called_all_is_still_one_thruster(qtbot):
    vessel = dpsim.load_vessel()
    first, *others = vessel.thrusters
    thrusters = (first.model_copy(update={"name": "All"}), *others)
    session = SimpleNamespace(vessel=vessel.model_copy(update={"thrusters": thrusters}))
    console = SimpleNamespace(session=session, preferences=Preferences())
    qtbot.addWidget(form := EventForm(console, Theme(), ThrusterLoss))
    assert form.entered().thruster == 1
    form.fields["thruster"].setCurrentIndex(len(thrusters))
    assert form.entered().thruster == "all"


def test_a_squalls_wind_is_labelled_as_added(qtbot):
    console = SimpleNamespace(
        session=SimpleNamespace(vessel=dpsim.load_vessel()), preferences=Preferences()
    )
    qtbot.addWidget(form := EventForm(console, Theme(), Squall))
    assert form.findChildren(QLabel)[0].text() == "Extra wind"
