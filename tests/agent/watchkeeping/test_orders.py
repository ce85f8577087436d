import pytest

from agent.watchkeeping import orders, prompts
from agent.watchkeeping.health import fault_conditions
from agent.watchkeeping.readings import Readings
from agent.whatif.results import Remedy, Suggestion
from dpsim import scenario as events
from weather_data.clock import MINUTE, SECOND


def after(run, ticks, *added):
    for event in added:
        run.add(event)
    run.advance(ticks)
    return Readings.take(run, run.stop - 1)


def deselect(*names):
    return tuple(events.SensorDeselect(sensor=name) for name in names)


def test_orders_are_put_into_words_with_what_follows_from_them(on_station):
    readings = after(on_station(minutes=20), 1)
    for given, words, follows in [
        (
            (events.HeadingChange(heading=300), events.GainChange()),
            "Turn to 300° and select high gain",
            "60° from the present heading",
        ),
        (
            (events.SetpointChange(north=-30, east=-40),),  # 3-4-5, at 0.25 m/s
            "Move the setpoint 50.0 m towards 233°",
            "about 4 min",
        ),
        ((events.ThrusterStop(thruster="Aft tunnel"),), "Stop Aft tunnel", "3 of 4 thrusters"),
        (deselect("GNSS 1", "GNSS 2"), "Deselect GNSS 1 and GNSS 2", "No second principle"),
        (deselect("Gyro 1", "Gyro 2", "Gyro 3"), "Deselect Gyro 1, Gyro 2 and Gyro 3", "No gyro"),
    ]:
        assert orders.in_words(given, readings) == words
        assert follows in orders.consequence(given, readings)
    assert orders.consequence(deselect("GNSS 1"), readings) == "GNSS 2 and Acoustic will be left."


def test_a_move_counts_from_the_present_setpoint(on_station):
    readings = after(on_station(minutes=20), 3 * MINUTE, events.SetpointChange(north=10))
    ((order,),) = orders.move(readings, north=5, east=-2).options.values()
    assert (order.north, order.east) == (15, -2)


def test_no_order_raises_an_alert_of_a_fault(on_station):
    run = on_station(minutes=20)
    given = (
        *deselect("Acoustic", "Gyro 1", "Wind 1"),
        events.ThrusterStop(thruster=4),
        events.HeadingChange(heading=40),
        events.GainChange(),
        events.SetpointChange(north=10),
    )
    undone = events.ThrusterStart(thruster=4), events.SensorReselect(sensor="Acoustic")
    for added in given, (), (), undone, (), ():
        assert fault_conditions(after(run, 10 * SECOND, *added)) == []


def test_a_runaway_is_to_be_stopped_and_a_dead_thruster_is_not(on_station):
    readings = after(on_station(minutes=20), 4 * SECOND, events.ThrusterRunaway(thruster=2))
    assert list(prompts.about_faults(readings).proposal.options) == ["Stop Starboard azimuth"]
    lost = after(on_station(minutes=20), 6 * SECOND, events.ThrusterLoss(thruster=2))
    assert prompts.about_faults(lost) is None


@pytest.mark.parametrize("creeping", [None, "Acoustic"])
def test_a_conflict_offers_both_sides_because_nothing_says_which_is_wrong(on_station, creeping):
    readings = after(on_station(minutes=20), 3 * MINUTE, events.GpsDrift(sensor=creeping))
    text, proposal, _ = prompts.about_faults(readings)
    assert "No majority says which is wrong" in text
    assert list(proposal.options) == ["Deselect GNSS 1 and GNSS 2", "Deselect Acoustic"]


def test_reselecting_is_prompted_only_once_the_reference_agrees_again(on_station):
    run = on_station(minutes=20)
    jump = events.GpsJump(distance=6, duration=3)
    readings = after(run, 2 * MINUTE, *deselect("GNSS 1", "GNSS 2"), jump)
    assert readings.references[0].apart == pytest.approx(6, abs=1)
    assert prompts.about_deselected(readings) is None
    assert "Reselect GNSS" in prompts.about_deselected(after(run, 3 * MINUTE)).text


@pytest.mark.parametrize(("depth", "prompted"), [(20, False), (500, True)])
def test_agreeing_again_takes_the_votes_own_distance(on_station, depth, prompted):
    """That is 0.7 * (0.3 m + 5 sigma): 0.92 m in 20 m of water, and 2.06 m in 500 m."""
    jump = events.GpsJump(distance=1.5, sensor="Acoustic")
    readings = after(on_station(minutes=20), MINUTE, *deselect("Acoustic"), jump)
    readings.bridge["measured_depth"][:] = depth
    assert (prompts.about_deselected(readings) is not None) is prompted


@pytest.mark.parametrize(("sensor", "reckoning"), [(None, False), ("all", True)])
def test_she_is_on_dead_reckoning_only_without_any_reference(on_station, sensor, reckoning):
    readings = after(on_station(minutes=20), 20 * SECOND, events.GpsDropout(sensor=sensor))
    assert readings.dead_reckoning is reckoning


@pytest.mark.parametrize(
    ("heading", "gain", "planned", "words"),
    [
        (300, "medium", 0, "Turn to 300°"),
        (300, "high", 0, "Turn to 300° and select high gain"),
        (0, "high", 0, "Select high gain"),
        (0, "high", 90, "Turn to 000° and select high gain"),
    ],
)
def test_a_suggestion_becomes_only_the_orders_that_it_needs(
    readings, heading, gain, planned, words
):
    best = Suggestion(
        heading=heading, gain=gain, risk=0.02, settled_risk=0.02, turn=(heading + 180) % 360 - 180
    )
    prompt = prompts.about_weather(
        Remedy("Do so.", best), readings(gain=1, heading_planned=planned)
    )
    assert list(prompt.proposal.options) == [words]
