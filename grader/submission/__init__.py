"""A student's files: finding them and reading them as data."""
