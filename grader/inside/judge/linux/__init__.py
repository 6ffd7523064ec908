"""The parts of the judge that need Linux: fork, /proc and user ids. ../portable.py does without."""
