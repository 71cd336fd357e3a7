"""Exports. Each is read a page at a time, so no snapshot of the database is held while a client reads."""
