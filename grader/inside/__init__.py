"""All that runs inside a sandbox. It imports only itself and the standard library."""
