"""A process's side of the simulated clock. `scheduler.py` is the place to start reading."""
