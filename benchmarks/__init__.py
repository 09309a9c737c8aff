"""Timings and the papers' tables. Run them from the project's root, as `python -m benchmarks.X`."""
