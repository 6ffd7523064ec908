"""Ordinary pytest and unittest files. They run on the host, and their imports give stand-ins for the sandbox's modules.

docs/ordinary.md says what crosses.
"""
