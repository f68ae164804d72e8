"""Has HTTPS requests go by the system's own certificates."""

import ssl
from typing import Any

import requests
import truststore


class SystemTrustAdapter(requests.adapters.HTTPAdapter):
    """Makes requests trust the system's root certificates, also through a proxy."""

    def build_connection_pool_key_attributes(self, *arguments: Any, **options: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*arguments, **options)
        return host, {**pool, "ssl_context": truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}
