"""Pushing the log to other systems: an MQTT broker, and webhooks."""
