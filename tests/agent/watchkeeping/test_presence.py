from dataclasses import replace

import pytest

from agent.advice.verdict import Advice, Verdict
from agent.bridge.findings import Finding, Guard
from agent.watchkeeping.presence import ALERT_STANDS
from weather_data.clock import MINUTE

LEAVE = Advice(10_000, Verdict.MAY_LEAVE, "Quiet.")
RETURN = Advice(10_010, Verdict.RETURN_NOW, "A squall.", guards=Guard.SUDDEN_WIND)


def shown(keeper, readings, advice, **channels):
    keeper.observe(readings(**channels), advice, "", 0)
    return keeper.shown.verdict


@pytest.mark.parametrize(
    ("guards", "verdict"), [(Guard.SUDDEN_WIND, Verdict.STAY), (Guard.GPS, Verdict.NO_ADVICE)]
)
def test_return_now_ends_when_the_operator_is_back(keeper, readings, guards, verdict):
    recall = replace(RETURN, guards=guards)
    shown(keeper, readings, LEAVE)
    keeper.leave()
    assert shown(keeper, readings, recall) is Verdict.RETURN_NOW
    keeper.come_back()
    assert shown(keeper, readings, recall) is verdict
    keeper.leave()
    assert shown(keeper, readings, replace(recall, tick=recall.tick + 4 * MINUTE)) is verdict
    assert not keeper.recall


def test_whoever_has_just_given_an_order_is_not_told_to_return(keeper, readings):
    shown(keeper, readings, LEAVE)
    keeper.presence.seen()
    assert shown(keeper, readings, RETURN) is Verdict.STAY


def test_an_earlier_order_does_not_keep_a_recall_from_anyone(keeper, readings):
    shown(keeper, readings, LEAVE)
    keeper.presence.seen()
    keeper.leave()
    assert shown(keeper, readings, RETURN) is Verdict.RETURN_NOW and keeper.recall

    keeper.come_back()
    later = LEAVE.tick + 20 * MINUTE
    shown(keeper, readings, replace(LEAVE, tick=later))
    assert shown(keeper, readings, replace(RETURN, tick=later + 1)) is Verdict.RETURN_NOW


def test_there_is_no_leave_beside_an_alarm_until_it_is_rectified_and_acknowledged(keeper, readings):
    assert shown(keeper, readings, LEAVE, gps_north=4) is Verdict.MAY_LEAVE  # only a caution
    assert shown(keeper, readings, LEAVE, gps_north=11) is Verdict.STAY
    assert shown(keeper, readings, LEAVE) is Verdict.STAY
    assert keeper.shown.reason == ALERT_STANDS
    keeper.acknowledge()
    assert shown(keeper, readings, LEAVE) is Verdict.MAY_LEAVE


def test_the_reason_says_when_its_fault_has_gone_from_the_instruments(keeper, readings):
    advice = Advice(10_000, Verdict.STAY, "Gyro 1: frozen.", guards=Guard.SENSOR_OUT)
    shown(keeper, readings, advice, findings=[Finding(Guard.SENSOR_OUT, "Gyro 1", "frozen")])
    assert keeper.shown.reason == "Gyro 1: frozen."
    shown(keeper, readings, advice)
    assert keeper.shown.reason == "Gyro 1: frozen. That fault no longer shows."
