"""What lies under HTTP: listening, TLS, the limits on connections, and writing to a WebSocket."""
