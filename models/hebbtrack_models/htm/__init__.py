"""Hierarchical Temporal Memory. Each part gives the same results as htm.core 2.2.0 to the last bit, chance apart.

The first pools and the synapses that a segment grows are drawn from numpy's random numbers, not from htm.core's.
"""
