import numpy as np
import pytest

from dpsim import load_vessel
from dpsim.loads.exposure import exposure_of, flow_at
from dpsim.loads.forces import current_load
from dpsim.motion.manoeuvring import (
    body_of,
    coriolis,
    damping_of,
    hull_load,
    inertia_of,
    integrate,
    put_on_station,
)

# The supply vessel of PythonVehicleSimulator (c717e07, MIT), stepped there at 0.02 s.
M = [[6764400.0, 0.0, 0.0], [0.0, 11341200.0, -34015680.0], [0.0, -34015680.0, 4452378192.0]]
D = [[77071.05, 0.0, 0.0], [0.0, 254678.93, -2034159.13], [0.0, -672584.87, 385007267.62]]
LOAD = (1e5, 5e4, 1e6)
# Seconds: north, east, heading, u, v, r.
RESPONSE = {
    10: [0.712085, 0.243103, 0.0100988, 0.139737, 0.0458222, 0.00176187],
    30: [5.89657, 2.03917, 0.0585748, 0.375684, 0.109734, 0.0027946],
    60: [20.8699, 7.8515, 0.146443, 0.642591, 0.164046, 0.00298383],
    120: [66.0688, 30.6928, 0.325773, 0.966938, 0.205603, 0.00298656],
    300: [213.747, 179.59, 0.862725, 1.25499, 0.219889, 0.00298201],
}


def default_body():
    vessel = load_vessel()
    return body_of(inertia_of(vessel), damping_of(vessel), 0.5), exposure_of(vessel)


def test_open_loop_response_is_within_one_percent_of_the_reference():
    body = body_of(np.array(M), np.array(D), 0.5)
    states = {}
    for step in range(1, 601):
        integrate(body, LOAD)
        states[step / 2] = [body.north, body.east, body.heading, body.u, body.v, body.r]
    for seconds, expected in RESPONSE.items():
        assert states[seconds] == pytest.approx(expected, rel=0.01)


def test_coriolis_terms_do_no_work():
    body, _ = default_body()
    for velocity in np.random.default_rng(0).normal(size=(200, 3)) * [2, 2, 0.1]:
        body.u, body.v, body.r = velocity
        work = np.multiply(coriolis(body), velocity)
        assert np.abs(work).sum() > 0
        assert abs(work.sum()) < 1e-12 * np.abs(work).sum()


@pytest.mark.parametrize("going_to", np.radians([0, 40, 90, 200]))
def test_a_vessel_at_rest_in_a_current_feels_the_current_load_once(going_to):
    body, hull = default_body()
    body.current_north, body.current_east = 0.75 * np.cos(going_to), 0.75 * np.sin(going_to)
    put_on_station(body, 0.0)
    expected = current_load(hull, flow_at(0.75, going_to + np.pi))
    assert hull_load(body, hull) == pytest.approx(expected, rel=1e-3, abs=5)


def test_a_free_vessel_ends_up_moving_with_the_current():
    body, hull = default_body()
    body.current_east = 0.5
    put_on_station(body, 1.0)
    for _ in range(40_000):
        before = body.north, body.east
        integrate(body, hull_load(body, hull))
    velocity = (body.north - before[0]) / 0.5, (body.east - before[1]) / 0.5
    assert velocity == pytest.approx((0, 0.5), abs=0.03)
