"""The trusted party in the sandbox. It owns the clock, the web server, the cores and the answers.

It knows processes and sockets, and nothing about Python. `call.py` is the place to start reading.
"""
