"""A suite's services and clients. They run here on the host, on the judge's clock, out of the submission's reach."""
