"""REST and the WebSocket stream."""
