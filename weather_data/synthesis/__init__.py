"""Add gusts and waves to the mean weather, as a function of the means, a seed and the time."""

from .series import Series, synthesise

__all__ = ["Series", "synthesise"]
