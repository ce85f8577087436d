"""The nearest full simulator, MCSimPython, holding R/V Gunnerus on station in closed loop.

It is GPL and only ever a yardstick: `pip install --no-deps MCSimPython==0.1.6`. It ships no
closed-loop case, so this one is assembled from its parts: 6 degrees of freedom, RK4 at 0.5 s,
100 wave components, current, a passive observer and PID, with ideal thrust and no wind.
"""

import contextlib
import time

import numpy as np
from MCSimPython.control.basic import PID
from MCSimPython.observer.nonlinobs import NonlinObs3dof
from MCSimPython.simulator import RVG_DP_6DOF
from MCSimPython.waves import JONSWAP, WaveLoad

STEP = 0.5  # s
HEIGHT, PERIOD, COMPONENTS = 2.0, 8.0, 100
PLANE = [0, 1, 5]  # surge, sway and yaw


def peer_speed(seconds=1200, repeats=3):
    """Simulated seconds per CPU second, the best of `repeats`; setting up is not timed."""
    return max(seconds / _hold_station(seconds) for _ in range(repeats))


def _hold_station(seconds):
    vessel = RVG_DP_6DOF(STEP, method="RK4")
    peak = 2 * np.pi / PERIOD
    frequencies = np.linspace(0.5 * peak, 3 * peak, COMPONENTS)
    _, density = JONSWAP(frequencies)(HEIGHT, PERIOD, gamma=3.3)
    amplitudes = np.sqrt(2 * density * (frequencies[1] - frequencies[0]))
    phases = np.random.default_rng(0).uniform(0, 2 * np.pi, COMPONENTS)
    angles = np.full(COMPONENTS, np.radians(160))
    with contextlib.redirect_stdout(None):
        waves = WaveLoad(amplitudes, frequencies, phases, angles, vessel._config_file)

    mass, damping = (matrix[np.ix_(PLANE, PLANE)] for matrix in (vessel._M, vessel._D))
    observer = NonlinObs3dof(STEP, 1.2255 * peak, peak, 0.1, 1000.0, mass, damping)
    observer.K4 = 0.1 * np.diag(np.diag(mass))
    observer.K3 = 0.05 * observer.K4
    natural = 0.15
    stiffness = np.diag(np.diag(mass)) * natural**2
    pid = PID(*(np.diag(stiffness) * gain for gain in (1, 2 / natural, natural / 10)), STEP)

    thrust, still = np.zeros(6), np.zeros(3)
    began = time.thread_time()
    for now in np.arange(0, seconds, STEP):
        pose = vessel.get_eta()
        observer.update(pose[PLANE], thrust[PLANE])
        thrust[PLANE] = pid.get_tau(observer.eta, still, observer.nu, still)
        sea = waves.first_order_loads(now, pose) + waves.second_order_loads(now, pose[5])
        vessel.integrate(0.2, 0.3, thrust + sea)
    spent = time.thread_time() - began
    if not np.hypot(*vessel.get_eta()[:2]) < 10:
        raise RuntimeError("The peer lost station, so its time would be no fair yardstick.")
    return spent


if __name__ == "__main__":
    print(f"MCSimPython: {peer_speed():,.0f} simulated seconds per CPU second")
