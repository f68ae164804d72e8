"""Whether the user sits at this machine's screen."""

import os
import sys


def has_display() -> bool:
    """Whether there is a screen here. One forwarded over ssh does not count, as it is gone at login."""
    if os.environ.get("SSH_CONNECTION"):
        return False
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
