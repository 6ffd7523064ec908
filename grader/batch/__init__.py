"""Grading a class: merging downloads into a folder that lasts the term, and publishing from it."""
