"""Failures that a user can cure. They are shown as one line, never as a traceback."""


class InputError(ValueError):
    """A mistake in a file or a setting. The message names the place, the cause and the cure."""


class EncoderUnavailableError(InputError):
    """The encoder is not on this machine and could not be downloaded."""
