"""Where a run in this process gets its detections: from a file, from a model, or from the caller."""
