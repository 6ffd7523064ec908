"""`grade serve`: a workspace as a local page."""
