"""Static DP capability by DNV-ST-0111 Level 1, from the loads and losses that are simulated."""

from .assessment import Capability, assess_capability, single_failures
from .envelope import Envelope, find_envelope

__all__ = ["Capability", "Envelope", "assess_capability", "find_envelope", "single_failures"]
