"""General rules that name the root cause of a failed check. None of them knows an exercise."""
