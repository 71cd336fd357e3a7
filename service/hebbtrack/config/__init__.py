"""Settings, from flags, then `HEBBTRACK_*` variables, then a YAML file."""

from hebbtrack.config.loading import load_settings
from hebbtrack.config.settings import CameraSettings, Settings

__all__ = ["CameraSettings", "Settings", "load_settings"]
