"""The experiments of the two papers that hebbtrack implements."""
