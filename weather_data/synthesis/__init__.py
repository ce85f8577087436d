"""From mean weather to 2 Hz: gusts and waves as a function of the means, a seed and the time."""

from .series import Series, synthesise

__all__ = ["Series", "synthesise"]
