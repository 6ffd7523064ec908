"""Running a hidden suite against a submission and explaining the outcome."""
