"""HTML pages, each one file that asks nothing of the network."""
