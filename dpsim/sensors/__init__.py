"""The vessel's sensors, with their noise and their faults."""
