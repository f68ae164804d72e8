"""The protocol between signing in and the user interface."""

from typing import Protocol


class SignInPrompter(Protocol):
    """What signing in needs from the user interface."""

    @property
    def has_browser(self) -> bool:
        """Whether a browser on this machine can show the user a page. Over ssh, none can."""

    def ask_secret(self, name: str) -> str: ...

    def open_page(self, url: str) -> None:
        """Shows the provider's consent page, or without a browser its address."""

    def ask_redirect(self) -> str:
        """The address at which a browser elsewhere ended up. Empty if it reached this machine by itself."""

    def show_code(self, url: str, code: str) -> None:
        """Shows the code that the user is to enter on that page."""

    def tell(self, text: str) -> None: ...
