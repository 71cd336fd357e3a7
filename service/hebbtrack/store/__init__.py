"""The SQLite store: the event log, and the tracks, paths, thumbnails and cameras beside it."""
