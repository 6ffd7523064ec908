"""All that patches or inspects the student's Python. It runs in the submission's processes, so nobody trusts it."""
