"""Tools for the author of a course: starting an exercise, proving it, and releasing it to students."""
