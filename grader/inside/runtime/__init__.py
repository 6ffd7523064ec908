"""What runs in the submission's own processes. The judge trusts none of it."""
