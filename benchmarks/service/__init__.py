"""What the running service withstands."""
