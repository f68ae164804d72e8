"""The ways in which a request to the service can fail."""

from gnusmail.core.errors import GnusmailError


class VersionMismatchError(GnusmailError):
    """The service and its client are different versions of gnusmail, as after an upgrade."""

    def __init__(self) -> None:
        super().__init__(
            "The running service is another version of gnusmail than this command.",
            "Use the newer one for both. To restart the service with it: gnusmail service install "
            "(or, if you started it by hand, stop it and use: gnusmail run)",
        )


class ServiceStoppedError(GnusmailError):
    """The connection closed before the answer came."""

    def __init__(self) -> None:
        super().__init__(
            "The service stopped before it answered. No mail was lost.",
            "Run the command again, or see what was done: gnusmail history",
        )


class ServiceUnresponsiveError(GnusmailError):
    """The service's socket is there, but nothing answers on it."""

    def __init__(self) -> None:
        super().__init__(
            "The service does not answer.",
            "If it was suspended, as by Ctrl-Z, resume it. Otherwise end its process, and start it again.",
        )
