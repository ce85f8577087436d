"""Make a log of a real ship's recordings.

`files` reads sentences, and `tables` rows, into a `store` of timed readings. `sensors` tells which
sensors they come from, and `survey` where those sit on board. The `sampler` puts them on the 2 Hz
clock and through the DP system's vote. `stations` finds where she held her position, `voyage` gives
each tick its setpoint, and `importer` joins these steps. A live feed takes the same steps.
"""
