"""A demanding user's week, as a benchmark of Kala on a real model. `jobs.py` has the jobs."""
