"""Measures of effectiveness: rates, their intervals, and verdicts against required levels."""
