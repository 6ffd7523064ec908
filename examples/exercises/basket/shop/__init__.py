"""What the shop provides. Do not edit this package: the grader brings its own."""
