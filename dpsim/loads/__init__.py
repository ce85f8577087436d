"""Wind, current and wave drift loads by DNV-ST-0111 Level 1 (December 2021).

Each gives (X, Y, N): force forward and to starboard in N, and moment in N m that turns the bow
to starboard. The standard's own frame has y to port, so Y and N have the other sign there. Its
factor of 1.25 is a static allowance and is not included.
"""
