"""The mathematics of the tracker: arrays in, arrays out, with no I/O, threads or clock."""
