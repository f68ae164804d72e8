"""The well-known providers: their servers, and what a user must do before signing in."""

from typing import NamedTuple


class Provider(NamedTuple):
    """A well-known mail provider's server, and its ways of signing in."""

    name: str
    imap: str  # HOST:PORT
    starttls: bool = False
    needs_cafile: bool = False
    takes_password: bool = True
    password_steps: tuple[str, ...] = ()
    oauth: str | None = None
    oauth_steps: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    mx_hosts: tuple[str, ...] = ()  # as patterns, for other domains that it hosts
    user: str | None = None  # the name to sign in with, where the domain says


PROVIDERS = (
    Provider(
        "Gmail",
        "imap.gmail.com:993",
        password_steps=(
            "Turn on 2-Step Verification for your Google account.",
            "Make an app password at https://myaccount.google.com/apppasswords",
        ),
        oauth="google",
        oauth_steps=(
            "Make a project at https://console.cloud.google.com and set up its OAuth consent screen.",
            "Publish the app: while it is in testing, Google ends the sign-in after seven days.",
            'Create an OAuth client of the type "Desktop app", and note its id and its secret.',
        ),
        domains=("gmail.com", "googlemail.com"),
        mx_hosts=("*.google.com", "*.googlemail.com"),
    ),
    Provider(
        "Microsoft",
        "outlook.office365.com:993",
        takes_password=False,
        oauth="microsoft",
        oauth_steps=(
            "With a personal account, first sign up at https://azure.microsoft.com/free: "
            "only an Azure tenant can register an app.",
            "At https://entra.microsoft.com, register an app for any organisation and personal accounts.",
            'Add the platform "Mobile and desktop applications", with the redirect address http://localhost',
            'To sign in over ssh by a short code, also turn on "Allow public client flows".',
            "Note its application (client) id, and check that IMAP is switched on for your mailbox.",
        ),
        domains=("outlook.com", "hotmail.com", "hotmail.co.uk", "live.com", "msn.com"),
        mx_hosts=("*.protection.outlook.com", "*.mx.microsoft"),
    ),
    Provider(
        "iCloud",
        "imap.mail.me.com:993",
        password_steps=(
            "Make an app-specific password at https://account.apple.com, under Sign-In and Security.",
        ),
        domains=("icloud.com", "me.com", "mac.com"),
        mx_hosts=("*.mail.icloud.com",),
    ),
    Provider(
        "AOL",
        "imap.aol.com:993",
        password_steps=("Make an app password at https://login.aol.com/account/security",),
        domains=("aol.com",),
        mx_hosts=("mx-aol.*.yahoodns.net",),
    ),
    Provider(
        "Yahoo",
        "imap.mail.yahoo.com:993",
        password_steps=("Make an app password at https://login.yahoo.com/account/security",),
        domains=("yahoo.com", "yahoo.co.uk", "ymail.com", "rocketmail.com"),
        mx_hosts=("*.yahoodns.net",),
    ),
    Provider(
        "Fastmail",
        "imap.fastmail.com:993",
        password_steps=("Make an app password with access to mail, in Settings, under Privacy & Security.",),
        domains=("fastmail.com", "fastmail.fm"),
        mx_hosts=("*.messagingengine.com",),
    ),
    Provider(
        "Proton Mail Bridge",
        "127.0.0.1:1143",
        starttls=True,
        needs_cafile=True,
        password_steps=(
            "Start Proton Mail Bridge, and sign in there.",
            "In its advanced settings, export the TLS certificates: gnusmail needs cert.pem.",
            "Use the password that Bridge shows, not your Proton one.",
        ),
        domains=("proton.me", "protonmail.com", "protonmail.ch", "pm.me"),
        mx_hosts=("*.protonmail.ch",),
    ),
)


def provider_at(imap: str) -> Provider | None:
    """The well-known provider whose server this is, as HOST or HOST:PORT."""
    return next((each for each in PROVIDERS if each.imap in (imap.lower(), f"{imap.lower()}:993")), None)
