"""Rewriting the student's code so that it tells the runtime what it shares, and how often its loops turn."""
