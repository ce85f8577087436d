"""The wave filter: split one axis's reading into slow motion and wave-frequency motion.

The poles are those of Fossen and Strand's passive observer, mapped to discrete time by exp(s dt).
Using that observer's continuous-time gains directly is unstable at 2 Hz in short seas.
"""

import numpy as np

from ..compiled import Record, block
from ..loads.periods import PERIODS

_WAVE_DAMPING = 0.1  # lambda, the relative damping of the wave model
_NOTCH = 1.0  # zeta, which sets the depth of the notch
_CUT_OFF = 1.2255  # wc / w0: the cut-off frequency divided by the peak wave frequency
# The filter is tuned within this range of peak periods, in seconds. A hull hardly moves in shorter
# seas, and longer waves are too slow to tell from drift.
_FILTERED_PERIODS = (3.0, 18.0)


class Tuning(Record):
    """The filter's coefficients for one peak period."""

    wave_cos: float  # each step multiplies the wave state by wave_cos + i wave_sin
    wave_sin: float
    wave: float  # the gain from the innovation to each state of an Axis
    quadrature: float
    position: float
    velocity: float
    bias: float


class Axis(Record):
    """The estimated state of one axis: north, east or heading."""

    wave: float  # m or rad
    quadrature: float
    position: float  # m or rad
    velocity: float
    bias: float  # the acceleration that thrust and wind do not explain
    mean_bias: float


def tunings(dt: float) -> list[Tuning]:
    """Return the filter's coefficients for each of PERIODS, at a time step of `dt` seconds."""
    w0 = 2 * np.pi / np.clip(PERIODS, *_FILTERED_PERIODS)
    turn = np.exp(w0 * dt * complex(-_WAVE_DAMPING, np.sqrt(1 - _WAVE_DAMPING**2)))
    step = _matrices(
        [turn.real, -turn.imag, 0, 0, 0],
        [turn.imag, turn.real, 0, 0, 0],
        [0, 0, 1, dt, dt**2 / 2],
        [0, 0, 0, 1, dt],
        [0, 0, 0, 0, 1],
    )
    # Ackermann's formula, for a filter that corrects with the present reading.
    wanted = np.eye(5, dtype=complex)
    for pole in np.exp(_poles(w0) * dt).T:
        wanted = wanted @ (step - pole[:, None, None] * np.eye(5))
    reading = np.array([1.0, 0, 1, 0, 0])
    seen = np.stack([reading @ np.linalg.matrix_power(step, n) for n in range(1, 6)], axis=1)
    gains = (wanted.real @ np.linalg.inv(seen))[:, :, -1].T
    names = ("wave", "quadrature", "position", "velocity", "bias")
    return Tuning.columns(
        wave_cos=turn.real, wave_sin=turn.imag, **dict(zip(names, gains, strict=True))
    )


def _poles(w0: np.ndarray) -> np.ndarray:
    """Return the poles of the passive observer's error dynamics. K3 and K4 are per unit mass."""
    k1 = -2 * (_NOTCH - _WAVE_DAMPING) * _CUT_OFF
    k2 = 2 * (_NOTCH - _WAVE_DAMPING) * w0
    wc = _CUT_OFF * w0
    k4 = np.minimum(0.6, 0.5 * w0**2)
    k3 = 0.05 * np.minimum(w0, 1) * k4
    error = _matrices(
        [0, 1 - k1, -k1, 0, 0],
        [-(w0**2), -2 * _WAVE_DAMPING * w0 - k2, -k2, 0, 0],
        [0, -wc, -wc, 1, 0],
        [0, -k4, -k4, 0, 1],
        [0, -k3, -k3, 0, 0],
    )
    return np.linalg.eigvals(error)


def _matrices(*rows: list[float | np.ndarray]) -> np.ndarray:
    """Build one matrix for each of PERIODS, from entries that are numbers or arrays over them."""
    entries = [[np.broadcast_to(entry, PERIODS.shape) for entry in row] for row in rows]
    return np.moveaxis(np.array(entries, float), -1, 0)


@block
def predict(axis: Axis, tuning: Tuning, acceleration: float, dt: float) -> None:
    change = dt * (acceleration + axis.bias)
    axis.position += dt * (axis.velocity + change / 2)
    axis.velocity += change
    axis.wave, axis.quadrature = (
        tuning.wave_cos * axis.wave - tuning.wave_sin * axis.quadrature,
        tuning.wave_sin * axis.wave + tuning.wave_cos * axis.quadrature,
    )


@block
def correct(axis: Axis, tuning: Tuning, innovation: float) -> None:
    axis.wave += tuning.wave * innovation
    axis.quadrature += tuning.quadrature * innovation
    axis.position += tuning.position * innovation
    axis.velocity += tuning.velocity * innovation
    axis.bias += tuning.bias * innovation


@block
def restart(axis: Axis, position: float) -> None:
    axis.position = position
    axis.wave = axis.quadrature = axis.velocity = 0.0
    axis.bias = axis.mean_bias
