"""The camera host: a process that runs several cameras' pipelines on threads, for the service."""
