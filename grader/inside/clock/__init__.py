"""The submission's side of the simulated clock."""
