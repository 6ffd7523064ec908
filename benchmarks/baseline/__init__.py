"""The usual way to grade, which the benchmarks race against."""
