"""Courses and their exercises: trusted material, read from disk and validated."""
