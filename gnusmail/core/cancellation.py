"""The exception that stops work which is no longer wanted."""


class WorkCancelledError(Exception):
    """Raised when a command's caller has gone, or automatic filing was stopped. It is never shown."""
