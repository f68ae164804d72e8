"""`gnusmail tray`: starts the desktop."""


def tray(*, window: bool = False) -> int:
    """Show the tray icon and notifications.

    Parameters
    ----------
    window
        Open the review window: the running tray's, or one of its own.
    """
    from gnusmail.desktop.launch import run_desktop
    from gnusmail.storage.home import Home

    return run_desktop(Home.find(), window=window)
