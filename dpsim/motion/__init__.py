"""How the hull moves: slowly under the loads, and with each wave."""
