"""The MQTT outlet. It needs the extra `mqtt`, so it is imported only when a broker is configured."""
