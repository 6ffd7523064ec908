"""Grading a pull request. The checkout is data: nothing in it is run, imported or followed on the host."""
