"""What would help: the simulation loop, run ahead from what the sensors say."""
