"""OAuth's device flow (RFC 8628): the user types a short code into a page, on any device."""

import time
from collections.abc import Callable
from typing import Any

from authlib.integrations.requests_client import OAuth2Session, OAuthError

_GRANT_TYPE = "urn:ietf:params:oauth:grant-type:device_code"
_USUAL_INTERVAL = 5  # seconds between polls, and what "slow_down" adds (section 3.5)


def token_by_device_code(
    session: OAuth2Session, device_url: str, token_url: str, show: Callable[[str, str], None]
) -> dict[str, Any]:
    """`show` is given the page and the code. Raises `OAuthError` if the provider or the user refuses."""
    request = {"client_id": session.client_id, "scope": session.scope}
    offer = session.post(device_url, data=request, withhold_token=True).json()
    if not {"device_code", "user_code", "verification_uri", "expires_in"} <= offer.keys():
        raise OAuthError(offer.get("error", "incomplete answer"), offer.get("error_description"))
    show(offer["verification_uri"], offer["user_code"])
    interval = float(offer.get("interval", _USUAL_INTERVAL))
    deadline = time.monotonic() + float(offer["expires_in"])
    while time.monotonic() < deadline:
        time.sleep(interval)
        try:
            return dict(
                session.fetch_token(token_url, grant_type=_GRANT_TYPE, device_code=offer["device_code"])
            )
        except OAuthError as error:
            if error.error == "slow_down":
                interval += _USUAL_INTERVAL
            elif error.error != "authorization_pending":
                raise
    raise OAuthError("expired_token", "the code was not entered in time")
