"""Classifiers that learn the look of each target while it is being tracked."""
