"""Stopping work that is no longer wanted."""


class WorkCancelledError(Exception):
    """The command's caller has gone, or automatic filing was stopped. It is no failure, and is not shown."""
