"""Wave-frequency motion in six degrees of freedom, tabulated on a grid of peak periods.

The hull is treated as a box with the same waterplane and volume, in deep water, under the pressure
of the undisturbed wave (Froude-Krylov). The motion is the passing wave times the root mean square
of that response over the spectrum. Roll also resonates at its natural period.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from weather_data.clock import STEP
from weather_data.synthesis.spectra import Floats, jonswap_shares

from ..compiled import Record, block
from ..loads.periods import FREQUENCIES, PERIODS
from ..vessel import GRAVITY, WATER_DENSITY, Vessel

_GAMMA = np.array(3.3)  # the peak factor of the mean JONSWAP spectrum
_HEAVE_DAMPING = 0.25  # share of critical, in heave and pitch; an estimate
_SPREAD = 0.15  # share of the slope's variance that lies across the waves, as for cos^6 spreading
_ALONG, _ACROSS = math.sqrt(1 - _SPREAD), math.sqrt(_SPREAD)
_DELAY = 256  # ticks, after which the sea has forgotten its phase even at a Tp of 30 s
_ROLL_LIMIT = math.radians(40)  # linear theory overstates large roll


class Response(Record):
    """Motion per metre of wave elevation at one peak period, each from its worst direction."""

    surge: float  # m/m
    sway: float  # m/m
    head_heave: float  # m/m
    beam_heave: float  # m/m
    head_roll: float  # rad/m, the input to the `Roll` resonator
    beam_roll: float  # rad/m, the same
    pitch: float  # rad/m
    yaw: float  # rad/m


class Roll(Record):
    """A resonator: roll = a1 x last roll + a2 x the one before - the drive's second difference.

    A wave's slope goes as its frequency squared, which the second difference supplies.
    """

    a1: float
    a2: float
    last: float  # rad
    before: float  # rad
    drive: float  # rad, at the last tick
    rise: float  # rad, the drive's last first difference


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


def past_waves() -> Floats:
    """Return the memory that `crossing_wave` needs, for a sea that has been flat."""
    return np.zeros(_DELAY)


def responses_of(vessel: Vessel) -> list[Response]:
    """Return the vessel's response at each of PERIODS."""
    hull, dynamics = vessel.hull, vessel.dynamics
    block_coefficient = vessel.mass / (WATER_DENSITY * hull.length * hull.beam * hull.draught)
    waterplane = (1 + 2 * block_coefficient) / 3  # Schneekluth's estimate
    length, depth = waterplane * hull.length, hull.draught * block_coefficient / waterplane
    added = math.pi / 8 * waterplane * hull.beam / depth  # added mass of a half cylinder

    omega = math.tau * FREQUENCIES
    k = omega**2 / GRAVITY
    pressure = np.exp(-k * depth)
    along, across = k * length / 2, k * hull.beam / 2
    heaving = _amplification(k * depth * (1 + added), _HEAVE_DAMPING, added / (1 + added))
    rolling = _amplification((FREQUENCIES * dynamics.roll_period) ** 2, dynamics.roll_damping, 0)
    resonator, delay = roll_of(vessel), np.exp(-1j * omega * STEP)
    ringing = np.abs((1 - delay) ** 2 / (1 - resonator.a1 * delay - resonator.a2 * delay**2))
    oblique = math.sqrt(0.5)

    shares = jonswap_shares(FREQUENCIES, PERIODS[:, None], _GAMMA)

    def rms(response: Floats) -> Floats:
        return np.sqrt((shares * response**2).sum(axis=1))

    columns = {
        "surge": rms(pressure * _mean(along)),
        "sway": rms(pressure * _mean(across)),
        "head_heave": rms(pressure * _mean(along) * heaving),
        "beam_heave": rms(pressure * _mean(across) * heaving),
        "head_roll": rms(k * pressure * _mean(_ALONG * along) * rolling) / rms(ringing),
        "beam_roll": rms(k * pressure * _slope(across) * rolling) / rms(ringing),
        "pitch": rms(k * pressure * _slope(along) * heaving),
        "yaw": rms(k / 2 * pressure * _slope(oblique * along) * _mean(oblique * across)),
    }
    return Response.columns(**columns)


def pitch_variance(
    vessel: Vessel, height: ArrayLike, period: ArrayLike, angle: ArrayLike
) -> Floats:
    """Return the variance (rad2) of the pitch for Hs (m), Tp (s) and waves `angle` off the bow."""
    gain = np.interp(np.asarray(period), PERIODS, [each.pitch for each in responses_of(vessel)])
    along = (_ALONG * np.cos(angle)) ** 2 + (_ACROSS * np.sin(angle)) ** 2
    return (gain * np.asarray(height) / 4) ** 2 * along


def _mean(x: Floats) -> Floats:
    """Return the share of a wave's height left after averaging over x radians to either side."""
    return np.sinc(x / math.pi)


def _slope(x: Floats) -> Floats:
    """Return the share of a wave's slope left in a line fitted over x radians to either side."""
    return 3 * (np.sin(x) - x * np.cos(x)) / x**3


def _amplification(tuning: Floats, damping: float, carried: float) -> Floats:
    """Return the gain of a damped oscillator.

    `tuning` is (frequency / natural frequency)^2, and `carried` is the share of the oscillator's
    mass that is added mass.
    """
    friction = 2j * damping * np.sqrt(tuning)
    return np.abs((1 - carried * tuning + friction) / (1 - tuning + friction))


@block
def crossing_wave(past: Floats, tick: int, elevation: float) -> float:
    """Return the signal (m) behind the slope across the waves, and remember `elevation` in `past`.

    That slope has the sea's spectrum, but is independent of the present elevation. Otherwise one
    side of the deck would rise further than the other in a head sea. An earlier elevation serves.
    """
    slot = tick % _DELAY
    earlier, past[slot] = past[slot], elevation
    return earlier


@block
def wave_motion(
    response: Response, roll: Roll, direction: tuple[float, float], sea: tuple[float, float, float]
) -> WaveMotion:
    """Return this tick's wave motion, and advance `roll`.

    `direction` is the cosine and sine of the waves' angle off the bow. `sea` is the elevation, its
    quadrature and the crossing wave.
    """
    elevation, quadrature, crossing = sea
    cos, sin = direction
    along, across = _ALONG * quadrature, _ACROSS * crossing
    gain = response.head_roll * cos * cos + response.beam_roll * sin * sin
    drive = gain * (sin * along + cos * across)
    rise = drive - roll.drive
    angle = roll.a1 * roll.last + roll.a2 * roll.before - (rise - roll.rise)
    roll.last, roll.before, roll.drive, roll.rise = angle, roll.last, drive, rise
    return WaveMotion(
        -response.surge * cos * quadrature,
        -response.sway * sin * quadrature,
        -(response.head_heave * cos * cos + response.beam_heave * sin * sin) * elevation,
        roll.last / math.sqrt(1 + (roll.last / _ROLL_LIMIT) ** 2),
        response.pitch * (sin * across - cos * along),
        -response.yaw * 2 * sin * cos * elevation,
    )
