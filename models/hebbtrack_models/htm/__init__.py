"""Hierarchical Temporal Memory. Each part gives the same results as htm.core 2.2.0, to the last bit."""
