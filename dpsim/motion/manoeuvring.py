"""Low-frequency motion in surge, sway and yaw: M dv/dt + C(v) v + D v = load.

This is Fossen's relative-velocity form about midships: v is the velocity through the water, and the
current is the same all along the hull.
"""

import numpy as np
from numpy.typing import NDArray

from ..angles import clip, rotate, sin_cos, wrap
from ..compiled import Record, block
from ..loads.exposure import Exposure, Load, flow_from
from ..loads.forces import current_load, turning_drag
from ..vessel import Vessel

Matrix = NDArray[np.float64]

# These limits are far beyond station keeping. They keep the integration finite for a very small
# vessel in extreme weather.
_TOP_SPEED = 10.0  # m/s
_TOP_YAW_RATE = 0.5  # rad/s


class Body(Record):
    """The hull's mass and damping matrices, and its low-frequency state."""

    dt: float  # s
    m_uu: float  # M: kg
    m_vv: float  # kg
    m_vr: float  # kg m
    d_uu: float  # D: N s/m
    d_vv: float
    d_vr: float
    d_rv: float
    d_rr: float
    k_uu: float  # dt (M + dt D / 2)^-1, which is the trapezoidal rule for the damping
    k_vv: float
    k_vr: float
    k_rv: float
    k_rr: float

    current_north: float  # m/s
    current_east: float
    north: float  # m
    east: float  # m
    heading: float  # rad
    sin: float  # of the heading
    cos: float
    u: float  # m/s forward, through the water
    v: float  # m/s to starboard, through the water
    r: float  # rad/s


def inertia_of(vessel: Vessel) -> Matrix:
    """Return the mass matrix M, including added mass."""
    mass, dynamics = vessel.mass, vessel.dynamics
    coupling = mass * dynamics.centre_of_gravity
    own = mass * (dynamics.yaw_radius * vessel.hull.length) ** 2
    yaw = own * (1 + dynamics.added_yaw) + coupling * dynamics.centre_of_gravity
    surge, sway = mass * (1 + dynamics.added_surge), mass * (1 + dynamics.added_sway)
    return np.array([[surge, 0, 0], [0, sway, coupling], [0, coupling, yaw]])


def damping_of(vessel: Vessel) -> Matrix:
    """Return the linear damping D. It acts only in yaw, as the current load has all other drag."""
    return np.diag([0, 0, inertia_of(vessel)[2, 2] / vessel.dynamics.yaw_decay])


def body_of(inertia: Matrix, damping: Matrix, dt: float) -> Body:
    """Build a body at rest and heading north, to be integrated in steps of `dt` seconds."""
    step = dt * np.linalg.inv(inertia + dt / 2 * damping)
    entries = {"uu": (0, 0), "vv": (1, 1), "vr": (1, 2), "rv": (2, 1), "rr": (2, 2)}
    return Body(
        dt=dt,
        cos=1,
        **{f"m_{name}": inertia[entries[name]] for name in ("uu", "vv", "vr")},
        **{f"d_{name}": damping[index] for name, index in entries.items()},
        **{f"k_{name}": step[index] for name, index in entries.items()},
    )


@block
def coriolis(body: Body) -> Load:
    """Return the Coriolis and centripetal load, -C(v) v."""
    surge_momentum = body.m_uu * body.u
    sway_momentum = body.m_vv * body.v + body.m_vr * body.r
    return (
        sway_momentum * body.r,
        -surge_momentum * body.r,
        surge_momentum * body.v - sway_momentum * body.u,
    )


@block
def hull_load(body: Body, hull: Exposure) -> Load:
    """Return the Coriolis load plus drag. Both include the Munk moment, so one is subtracted."""
    turning = coriolis(body)
    drag = current_load(hull, flow_from(body.u, body.v))
    munk = (body.m_uu - body.m_vv) * body.u * body.v
    moment = turning[2] - munk + drag[2] + turning_drag(hull, body.r)
    return turning[0] + drag[0], turning[1] + drag[1], moment


@block
def integrate(body: Body, load: Load) -> None:
    """Advance the body by one step under `load`, and let the current carry it."""
    surge = load[0] - body.d_uu * body.u
    sway = load[1] - body.d_vv * body.v - body.d_vr * body.r
    yaw = load[2] - body.d_rv * body.v - body.d_rr * body.r
    u = clip(body.u + body.k_uu * surge, _TOP_SPEED)
    v = clip(body.v + body.k_vv * sway + body.k_vr * yaw, _TOP_SPEED)
    r = clip(body.r + body.k_rv * sway + body.k_rr * yaw, _TOP_YAW_RATE)

    half = body.dt / 2
    heading = body.heading + half * (body.r + r)
    sin, cos = sin_cos(heading)
    before = rotate(body.u, body.v, body.sin, body.cos)
    after = rotate(u, v, sin, cos)
    body.north += half * (before[0] + after[0]) + body.dt * body.current_north
    body.east += half * (before[1] + after[1]) + body.dt * body.current_east
    body.heading, body.sin, body.cos = wrap(heading), sin, cos
    body.u, body.v, body.r = u, v, r


@block
def put_on_station(body: Body, heading: float) -> None:
    """Place the body on the setpoint at `heading` (rad), at rest over the ground."""
    body.north = body.east = body.r = 0.0
    body.heading = wrap(heading)
    body.sin, body.cos = sin_cos(body.heading)
    body.u, body.v = rotate(-body.current_north, -body.current_east, -body.sin, body.cos)
