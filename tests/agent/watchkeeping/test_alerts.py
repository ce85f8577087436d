import random

from agent.bridge.limits import Priority
from agent.watchkeeping.alerts import AlertList, Condition

WIND = Condition("Wind", Priority.CAUTION, "wind")
DRIFT = Condition("Position", Priority.WARNING, "drift")
GPS = Condition("GPS", Priority.ALARM, "gps")


def states(alerts):
    return [(alert.source, alert.state) for alert in alerts.ordered()]


def test_a_caution_is_silent_and_goes_by_itself():
    alerts = AlertList()
    alerts.update([WIND], 0, 0)
    assert alerts.sounding(0) is None
    assert alerts.acknowledge() is None
    alerts.update([], 0, 1)
    assert alerts.ordered() == []


def test_an_alert_leaves_only_when_both_acknowledged_and_rectified():
    alerts = AlertList()
    alerts.update([DRIFT, GPS], 0, 0)
    alerts.acknowledge("GPS")
    alerts.update([GPS], 0, 1)
    assert states(alerts) == [("Position", "rectified"), ("GPS", "acknowledged")]
    assert alerts.sounding(1) is None
    alerts.acknowledge()
    alerts.update([], 0, 2)
    assert alerts.ordered() == []


def test_alarms_come_first_and_cautions_last():
    alerts = AlertList()
    alerts.update([WIND, DRIFT, GPS], 0, 0)
    assert [alert.source for alert in alerts.ordered()] == ["GPS", "Position", "Wind"]


def test_a_warning_left_for_30_seconds_becomes_an_alarm():
    alerts = AlertList()
    alerts.update([DRIFT], 0, 0)
    assert alerts.update([DRIFT], 0, 29.9) == []
    (escalated,) = alerts.update([DRIFT], 0, 30)
    assert (escalated.priority, escalated.state) == (Priority.ALARM, "escalated")


def test_an_acknowledged_warning_does_not_escalate_but_sounds_again_if_it_worsens():
    alerts = AlertList()
    alerts.update([DRIFT], 0, 0)
    alerts.acknowledge()
    assert alerts.update([DRIFT], 0, 100) == []
    alerts.update([DRIFT._replace(priority=Priority.ALARM)], 0, 101)
    assert alerts.sounding(101).priority is Priority.ALARM


def test_silence_lasts_30_seconds_and_does_not_cover_a_new_alert():
    alerts = AlertList()
    alerts.update([GPS], 0, 0)
    alerts.silence(5)
    assert alerts.sounding(34.9) is None
    assert alerts.sounding(35).source == "GPS"
    alerts.update([GPS, DRIFT], 0, 10)
    assert alerts.sounding(10).source == "Position"


def test_a_silenced_warning_sounds_as_soon_as_it_becomes_an_alarm():
    alerts = AlertList()
    alerts.update([DRIFT], 0, 0)
    alerts.silence(20)
    alerts.update([DRIFT], 0, 29)
    assert alerts.sounding(29) is None
    alerts.update([DRIFT], 0, 30)
    assert alerts.sounding(30).priority is Priority.ALARM
    alerts.silence(31)
    alerts.update([DRIFT], 0, 32)
    assert alerts.sounding(32) is None


def test_no_warning_or_alarm_ever_leaves_unacknowledged():
    chance, alerts, owed = random.Random(1), AlertList(), set()
    for now in range(3000):
        present = [
            Condition(source, chance.choice(list(Priority)), "")
            for source in "abc"
            if chance.random() < 0.6
        ]
        owed |= {a.source for a in alerts.update(present, 0, now) if a.priority > Priority.CAUTION}
        if chance.random() < 0.3 and (alert := alerts.acknowledge()):
            owed.remove(alert.source)
        assert {alert.source for alert in alerts.ordered() if alert.waiting} == owed
