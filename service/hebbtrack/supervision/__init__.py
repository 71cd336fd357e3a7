"""The service's side of the camera hosts: placing cameras on them, talking to them, and restarting them."""
