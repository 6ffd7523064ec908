"""Finding races, beside frontrun."""
