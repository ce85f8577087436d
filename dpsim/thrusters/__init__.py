"""Thrusters: what they can give, where they may not point, and how they follow orders."""
