"""Which HTTP requests to answer. Any site that the user visits can make their browser send one."""

import hmac
import ipaddress
import os
from urllib.parse import urlsplit

from werkzeug import Request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized

HOSTS_VARIABLE = "REVERIE_WEB_HOSTS"


class Gate:
    """Checks the Host, the Origin and the token."""

    def __init__(self, host: str, token: str) -> None:
        self._token = token.encode()
        self._on_network = not _is_loopback(host)
        listed = os.environ.get(HOSTS_VARIABLE, "").replace(",", " ").split()
        self._names = {_host_name(name) for name in (host, *listed)}

    def check(self, request: Request) -> None:
        host = request.headers.get("Host", "").lower()
        if not self._is_ours(_host_name(host)):
            raise Forbidden(f"This server does not answer to that name. Add it to {HOSTS_VARIABLE}.")
        # https is a proxy's, in front of us.
        if request.origin is not None and request.origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise Forbidden("Other sites may not call this server.")
        if self._token and not hmac.compare_digest(_shown_token(request).encode(), self._token):
            message = "Give the server's token, as a bearer token or as the password of any user."
            raise Unauthorized(message, www_authenticate=WWWAuthenticate("basic", {"realm": "Reverie"}))

    def _is_ours(self, name: str) -> bool:
        """DNS rebinding needs a name that a stranger can register, which has a dot and is no address."""
        if not name:
            return False
        if _is_loopback(name) or name in self._names:
            return True
        return self._on_network and ("." not in name or _address(name) is not None)


def _host_name(host: str) -> str:
    """Return the name in HOST:PORT, or "" if there is none."""
    try:
        parts = urlsplit(f"//{host}")
    except ValueError:
        return ""
    return (parts.hostname or "") if parts.netloc == host and "@" not in host else ""


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return name == "localhost" if address is None else address.is_loopback


def _shown_token(request: Request) -> str:
    scheme, _, rest = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return rest  # werkzeug would read a token that holds "=" as parameters
    shown = request.authorization if rest.isascii() else None  # on which it would raise
    return (shown.password or "") if shown and shown.type == "basic" else ""
