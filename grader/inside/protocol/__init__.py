"""Every message between the host, the judge and the submission's processes. Both ends use these definitions."""
