"""The error that stands for a user's mistake."""


class InputError(ValueError):
    """Input that cannot be used. The message names the file, the place, the cause and the fix."""
