"""Whether the user sits at this machine's screen."""

import os
import sys


def has_display() -> bool:
    """A display that is forwarded over ssh is another machine's, and will not be there at login."""
    if os.environ.get("SSH_CONNECTION"):
        return False
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
