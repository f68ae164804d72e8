"""Starts and stops the desktop. Qt aborts where it cannot start, so this checks first."""

import ctypes
import os
import sys
from importlib import import_module
from pathlib import Path

from gnusmail.core.errors import GnusmailError, MissingExtraError
from gnusmail.desktop.autostart import has_desktop_extra
from gnusmail.desktop.instance import ask_tray, lock_tray, take_request
from gnusmail.storage.home import Home

_QT_NEEDS = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-keysyms1 libxcb-shape0"
)
_QT_REMEDY_ON_UNIX = f"Install it. On Debian or Ubuntu: sudo apt install {_QT_NEEDS}"
_QT_REMEDIES = {
    "win32": "Update Windows, and install Microsoft's Visual C++ Redistributable.",
    "darwin": "Install gnusmail again, so that it gets a Qt that suits this version of macOS.",
}


def run_desktop(home: Home, *, window: bool) -> int:
    """Runs the tray until it is quit, or with `window`, the review window alone until it is closed.

    If a tray is running already, `window` opens that one's window instead. Call this on the main thread.
    """
    if window and ask_tray(home, "window"):
        return 0
    check_desktop()
    from gnusmail.desktop.application import run_tray, run_window

    if window:
        return run_window(home)
    if not (lock := lock_tray(home, timeout=0.5)):  # `ask_tray` may hold it for a moment
        print("The tray is already running. To open its window: gnusmail tray --window", file=sys.stderr)
        return 0
    with lock:
        take_request(home, "quit")  # which was meant for an earlier tray
        return run_tray(home)


def stop_desktop(home: Home) -> None:
    """Has the tray quit, if one is running."""
    ask_tray(home, "quit")


def check_desktop() -> None:
    """Raises if the extra, a library that Qt needs, or a display is missing."""
    if not has_desktop_extra():
        raise MissingExtraError("The desktop", "desktop")
    is_x11 = _is_x11()
    if is_x11 and not os.environ.get("DISPLAY"):
        raise _no_display("There is no display")
    try:
        import_module("PySide6.QtWidgets")
        if is_x11:
            _try_x11()
    except (ImportError, OSError) as error:
        raise GnusmailError(
            f"Qt lacks a system library ({error}).", _QT_REMEDIES.get(sys.platform, _QT_REMEDY_ON_UNIX)
        ) from error


def _is_x11() -> bool:
    """Whether Qt is left with X11 as its only way to a screen."""
    if sys.platform in ("darwin", "win32"):
        return False
    chosen = os.environ.get("QT_QPA_PLATFORM", "")
    if chosen and not chosen.startswith("wayland"):
        return chosen == "xcb"
    wayland = os.environ.get("WAYLAND_DISPLAY")
    return not (wayland and Path(os.environ.get("XDG_RUNTIME_DIR", ""), wayland).exists())


def _try_x11() -> None:
    from PySide6.QtCore import QLibraryInfo

    plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
    xcb = ctypes.CDLL(str(plugins / "platforms" / "libqxcb.so"))  # which brings in libxcb
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    has_failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    if has_failed:
        raise _no_display(f"The display {os.environ['DISPLAY']} does not answer")


def _no_display(cause: str) -> GnusmailError:
    return GnusmailError(
        f"{cause}, so the tray and the window cannot be shown.",
        "Run this in a desktop session, or file in the terminal: gnusmail review",
    )
