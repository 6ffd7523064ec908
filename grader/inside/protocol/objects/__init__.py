"""Using objects of another process as if they were here. An ordinary test on the host reaches the submission so."""
