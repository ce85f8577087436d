from agent.advice.advisor import LOOK_BACK
from agent.watchkeeping.exercise import plan
from dpsim import load_scenario
from dpsim.scenario.schedule import schedule
from weather_data.clock import DAY, MINUTE


def test_a_scenarios_minutes_count_from_the_first_that_is_seen(exercise, advisor):
    setup = exercise.setup
    squally = plan(advisor, setup.weather, setup.vessel, load_scenario("squall"))
    (squall,) = schedule(squally.setup, setup.start, setup.start + 5 * DAY)
    assert squall.start == squally.opening + 10 * MINUTE
    assert squally.opening - squally.setup.start == LOOK_BACK
