"""Puts notices on the screen, by the system's own means."""

import asyncio
import html
import logging
import subprocess
import sys
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Any

from desktop_notifier import Button, DesktopNotifier, Icon, Notification

from gnusmail.desktop.background import GuiThreadDispatcher

# The words are arguments, so they are never read as AppleScript.
_SCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
_NOT_SHOWN = "A notification could not be shown. Check that this desktop runs a notification daemon."


@dataclass(frozen=True, eq=False)
class Notice:
    """The content of one notification."""

    title: str
    body: str
    buttons: Sequence[tuple[str, Callable[[], object]]] = ()


class Notifier:
    """Shows notices with buttons. The library wants an event loop, which gets a thread of its own."""

    def __init__(self, icon: Path, on_click: Callable[[], object]) -> None:
        logging.getLogger("desktop_notifier").addHandler(logging.NullHandler())  # or it prints tracebacks
        self._system = DesktopNotifier("gnusmail", Icon(path=icon))
        self._dispatcher = GuiThreadDispatcher()
        self._names: dict[Notice, str] = {}
        # On Windows, a toast that has timed out into the notification centre loses callbacks of its own.
        self._system.on_clicked = lambda _: self._dispatcher.call(on_click)
        self._system.on_button_pressed = lambda *names: self._dispatcher.call(partial(self._press, *names))
        self._in_turn = asyncio.Lock()
        self._loop = asyncio.new_event_loop()
        Thread(target=self._loop.run_forever, daemon=True).start()

    def show(self, notice: Notice) -> None:
        notification = Notification(
            notice.title,
            # On a Linux desktop the body is markup, and the title is not.
            html.escape(notice.body, quote=False) if sys.platform == "linux" else notice.body,
            buttons=tuple(Button(text, identifier=str(at)) for at, (text, _) in enumerate(notice.buttons)),
        )
        self._names[notice] = notification.identifier
        self._start(self._send(notification))

    def withdraw(self, notice: Notice) -> None:
        self._start(self._clear(self._names.pop(notice)))

    def close(self) -> None:
        """Withdraws every notice, since its buttons would do nothing once the tray has gone."""
        with suppress(TimeoutError):
            self._start(self._system.clear_all()).exception(timeout=2)

    def _press(self, name: str, button: str) -> None:
        if notice := next((notice for notice, shown in self._names.items() if shown == name), None):
            _, act = notice.buttons[int(button)]
            act()

    async def _send(self, notification: Notification) -> None:
        name = await self._system.send_notification(notification)
        if name not in await self._system.get_current_notifications():
            print(_NOT_SHOWN, file=sys.stderr)

    async def _clear(self, name: str) -> None:
        if name in await self._system.get_current_notifications():
            await self._system.clear(name)

    def _start(self, request: Coroutine[Any, Any, object]) -> Future[None]:
        async def in_turn() -> None:
            async with self._in_turn:
                await request

        return asyncio.run_coroutine_threadsafe(in_turn(), self._loop)


class SilentNotifier:
    """Shows nothing, for a system whose notifications cannot be used."""

    def show(self, notice: Notice) -> None:
        pass

    def withdraw(self, notice: Notice) -> None:
        pass

    def close(self) -> None:
        pass


class PlainNotifier(SilentNotifier):
    """Shows notices without buttons.

    For macOS, which gives buttons only to a signed bundle, and does not let a script withdraw a notice.
    """

    def show(self, notice: Notice) -> None:
        command = ("osascript", "-e", _SCRIPT, "--", notice.title, notice.body)
        Thread(target=subprocess.run, args=(command,), daemon=True).start()


def start_notifier(icon: Path, on_click: Callable[[], object]) -> Notifier | SilentNotifier:
    """The best notifier for this system. A failure is only reported, as the tray works without one."""
    if sys.platform == "darwin":
        return PlainNotifier()
    try:
        return Notifier(icon, on_click)
    except Exception as error:  # each system's back end has failures of its own
        print(f"Notifications are not available ({error}). The tray and the window work.", file=sys.stderr)
        return SilentNotifier()
