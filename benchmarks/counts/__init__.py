"""Counts on lines and in zones, against those that the true boxes give."""
