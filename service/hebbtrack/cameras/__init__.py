"""Which cameras the service has, and with what settings."""
