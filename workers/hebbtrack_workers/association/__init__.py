"""The associator worker: which window is which track, and how tracks begin, change and end."""
