"""Choosing which orders of threads to try. docs/races.md describes the method and its limits."""
