"""Wind, current and wave-drift loads by DNV-ST-0111 Level 1 (December 2021).

A load is (X, Y, N): the forces forward and to starboard in N, and the moment in N m that turns the
bow to starboard. The standard has y to port, so its Y and N have the opposite sign. Its factor of
1.25 is an allowance for static analysis, and is not included here.
"""
