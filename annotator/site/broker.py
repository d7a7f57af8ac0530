"""The broker's address, for the settings."""

import sys
from urllib.parse import parse_qsl, urlencode, urlsplit

FILES = "filesystem://localhost"


def broker_url(redis_url: str) -> str:
    """Celery takes any certificate from a `rediss://` server unless the address says otherwise."""
    if not redis_url.startswith("rediss://"):
        return redis_url or FILES
    parts = urlsplit(redis_url)
    options = dict(parse_qsl(parts.query))
    demand = options.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    if demand not in ("required", "optional", "none"):
        sys.exit("In REDIS_URL, ssl_cert_reqs must be required or none.")
    options["ssl_cert_reqs"] = demand
    if demand != "none":
        options.setdefault("ssl_check_hostname", "true")
    return parts._replace(query=urlencode(options)).geturl()
