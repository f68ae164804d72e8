"""Whether the preview is good enough for automatic filing to be offered."""

from gnusmail.core.figures import count
from gnusmail.views.status import AccountStatus

ENOUGH_TO_JUDGE = 20  # with fewer, a single mistake is more than the default precision allows

_SHORTFALL = 0.03  # that chance alone gives a few dozen moves


def reason_to_wait(account: AccountStatus) -> str | None:
    """Why automatic filing is not offered yet, if it is not."""
    preview = account["preview"]
    if account["preview_pending"]:
        return "its track record is still being worked out"
    if not preview or preview["precision"] is None:
        return "no folder has a long enough record"
    if preview["moves"] < ENOUGH_TO_JUDGE:
        return f"the preview rests on only {count(preview['moves'], 'move')}"
    if preview["precision"] < preview["asked"] - _SHORTFALL:
        return f"only {preview['precision']:.0%} of the preview's moves were right"
    return None
