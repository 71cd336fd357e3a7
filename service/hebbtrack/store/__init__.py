"""The SQLite store: the event log, and the tracks, identities, paths, thumbnails, cameras and scenes beside it."""
