"""Reports, each a pure function of a result."""
