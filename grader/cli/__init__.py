"""The commands. Each parses, calls one function and prints; slow imports wait until they are needed."""
