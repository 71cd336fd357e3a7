"""Faults that the user can fix."""


class HebbtrackError(Exception):
    """Its message is one line that names the cause and holds no secret, fit to show as it is."""


class SourceError(HebbtrackError):
    """A camera, video file or image folder cannot be read."""


class SettingError(HebbtrackError):
    """A flag, variable, config file or argument is wrong."""
