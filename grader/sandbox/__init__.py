"""The host's side of a sandbox: starting a judge and talking to it."""
