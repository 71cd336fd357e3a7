"""Measures of accuracy and speed. Run `python -m benchmarks --help`."""
