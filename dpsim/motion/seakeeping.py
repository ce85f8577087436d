"""Motion at wave frequency, in six degrees of freedom.

The response to each frequency is that of a box of the hull's waterplane and volume under the
undisturbed wave pressure (Froude-Krylov), in deep water. Its root mean square over the sea's
spectrum scales the passing wave, and roll also rings at its own period.
"""

import math
from typing import NamedTuple

import numpy as np

from weather_data.clock import STEP
from weather_data.synthesis.spectra import Floats, jonswap_shares

from ..compiled import Record, block
from ..loads.exposure import Flow
from ..vessel import GRAVITY, WATER_DENSITY, Vessel
from .periods import PERIODS

_FREQUENCIES = np.arange(1, 257) / 256  # Hz
_GAMMA = np.array(3.3)
_HEAVE_DAMPING = 0.25  # share of critical, in heave and pitch; an estimate
_SPREAD = 0.15  # share of the slope's variance that lies across the waves, as for cos^6 spreading
_ALONG, _ACROSS = math.sqrt(1 - _SPREAD), math.sqrt(_SPREAD)
_ROLL_LIMIT = math.radians(40)  # linear theory overstates large roll


class Response(Record):
    """Motion per metre of wave elevation, at one peak period, in the seas that give the most."""

    surge: float  # m/m
    sway: float  # m/m
    head_heave: float  # m/m
    beam_heave: float  # m/m
    roll: float  # rad/m, into the resonator
    pitch: float  # rad/m
    yaw: float  # rad/m


class Roll(Record):
    """A resonator: roll = a1 x last roll + a2 x the one before + drive."""

    a1: float
    a2: float
    last: float  # rad
    before: float  # rad


class WaveMotion(NamedTuple):
    surge: float  # m
    sway: float  # m
    heave: float  # m, down
    roll: float  # rad
    pitch: float  # rad
    yaw: float  # rad


def roll_of(vessel: Vessel) -> Roll:
    turn, damping = math.tau * STEP / vessel.dynamics.roll_period, vessel.dynamics.roll_damping
    decay = math.exp(-damping * turn)
    return Roll(a1=2 * decay * math.cos(turn * math.sqrt(1 - damping**2)), a2=-(decay**2))


def responses_of(vessel: Vessel) -> list[Response]:
    """The response at each of PERIODS."""
    hull, dynamics = vessel.hull, vessel.dynamics
    block = vessel.mass / (WATER_DENSITY * hull.length * hull.beam * hull.draught)
    waterplane = (1 + 2 * block) / 3  # Schneekluth's estimate
    length, depth = waterplane * hull.length, hull.draught * block / waterplane
    added = math.pi / 8 * waterplane * hull.beam / depth  # heave: a half cylinder on the beam

    omega = math.tau * _FREQUENCIES
    k = omega**2 / GRAVITY
    pressure = np.exp(-k * depth)
    along, across = k * length / 2, k * hull.beam / 2
    heaving = _amplification(k * depth * (1 + added), _HEAVE_DAMPING, added / (1 + added))
    rolling = _amplification((_FREQUENCIES * dynamics.roll_period) ** 2, dynamics.roll_damping, 0)
    resonator, delay = roll_of(vessel), np.exp(-1j * omega * STEP)
    ringing = np.abs(1 / (1 - resonator.a1 * delay - resonator.a2 * delay**2))
    oblique = math.sqrt(0.5)

    shares = jonswap_shares(_FREQUENCIES, PERIODS[:, None], _GAMMA)

    def rms(response: Floats) -> Floats:
        return np.sqrt((shares * response**2).sum(axis=1))

    columns = {
        "surge": rms(pressure * _mean(along)),
        "sway": rms(pressure * _mean(across)),
        "head_heave": rms(pressure * _mean(along) * heaving),
        "beam_heave": rms(pressure * _mean(across) * heaving),
        "roll": rms(k * pressure * _slope(across) * rolling) / rms(ringing),
        "pitch": rms(k * pressure * _slope(along) * heaving),
        "yaw": rms(k / 2 * pressure * _slope(oblique * along) * _mean(oblique * across)),
    }
    return Response.columns(**columns)


def _mean(x: Floats) -> Floats:
    """What is left of a wave when averaged over x radians of phase to either side."""
    return np.sinc(x / math.pi)


def _slope(x: Floats) -> Floats:
    """And of its slope, when a straight line is fitted there."""
    return 3 * (np.sin(x) - x * np.cos(x)) / x**3


def _amplification(tuning: Floats, damping: float, carried: float) -> Floats:
    """Gain of an oscillator at (frequency / its own)^2, `carried` of whose mass is moving water."""
    friction = 2j * damping * np.sqrt(tuning)
    return np.abs((1 - carried * tuning + friction) / (1 - tuning + friction))


@block
def wave_motion(
    response: Response, roll: Roll, waves: Flow, elevation: float, quadrature: float
) -> WaveMotion:
    """The motion at this tick, in `waves` of unit speed."""
    cos, sin = waves.ahead, waves.abeam
    along, across = _ALONG * quadrature, _ACROSS * elevation
    drive = response.roll * (sin * along + cos * across)
    roll.last, roll.before = roll.a1 * roll.last + roll.a2 * roll.before + drive, roll.last
    return WaveMotion(
        -response.surge * cos * quadrature,
        -response.sway * sin * quadrature,
        -(response.head_heave * cos * cos + response.beam_heave * sin * sin) * elevation,
        roll.last / math.sqrt(1 + (roll.last / _ROLL_LIMIT) ** 2),
        response.pitch * (sin * across - cos * along),
        response.yaw * 2 * sin * cos * elevation,
    )
