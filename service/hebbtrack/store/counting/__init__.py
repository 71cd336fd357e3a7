"""Counts and heat. They are worked out from the stored paths alone, so no event can make them wrong."""
