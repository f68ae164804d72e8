"""The description of an account: where its mail is, and how to sign in. It holds no secret."""

from dataclasses import dataclass

DEFAULT_LEARNER = "default"


@dataclass(frozen=True, slots=True)
class Account:
    """One account's table in `config.toml`. The fields are its keys."""

    name: str
    maildir: str | None = None
    imap: str | None = None  # HOST[:PORT]
    user: str | None = None
    starttls: bool = False
    cafile: str | None = None
    password_command: str | None = None
    token_command: str | None = None
    oauth: str | None = None
    client_id: str | None = None
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    secrets_dir: str | None = None
    learner: str = DEFAULT_LEARNER

    @property
    def sign_in_method(self) -> str:
        methods = {
            "none needed": self.maildir,
            f"browser ({self.oauth})": self.oauth,
            "token command": self.token_command,
            "password command": self.password_command,
            "password in a file": self.secrets_dir,
        }
        return next((method for method, is_used in methods.items() if is_used), "password in the keyring")
