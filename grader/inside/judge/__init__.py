"""The trusted party in the sandbox: it owns the clock, the web server, the cores and the answers."""
