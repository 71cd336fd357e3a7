"""Multi-target tracking for fixed cameras."""
