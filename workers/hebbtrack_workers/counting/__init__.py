"""Lines and zones: what tracks do on them, told as it happens and put right when a path is revised."""
