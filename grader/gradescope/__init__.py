"""Gradescope: making the autograder zip, and what runs inside the image that Gradescope builds from it."""
