"""The one error that a user's mistake raises."""


class HdrGroupError(Exception):
    """Bad input or set-up. The message names the cause and the remedy, on one line."""
