"""The drivers that every exercise has. Like an exercise's own, they only stage a call."""
