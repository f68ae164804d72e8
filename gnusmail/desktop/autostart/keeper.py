"""Starts gnusmail again after a crash, where the system does not.

Users' start-up files name this module and `keep_running`, so neither can be renamed.
"""

import signal
import sys
import time

from gnusmail.desktop.autostart.entry import module_command, spawn

_STARTS = 10
_PAUSE = 2
# It was done, refused for a reason that would recur, or was stopped.
_DELIBERATE_EXITS = (0, 1, 2, 130, -signal.SIGTERM)


def keep_running() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    command = module_command("gnusmail", *sys.argv[1:])
    for attempt in range(_STARTS):
        time.sleep(attempt * _PAUSE)
        child = spawn(command, detached=False)
        try:
            if child.wait() in _DELIBERATE_EXITS:
                return
        finally:
            child.terminate()


if __name__ == "__main__":
    keep_running()
