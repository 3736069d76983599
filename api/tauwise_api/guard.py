"""Decides who may ask: API keys, and defences against pages that drive a visitor's browser."""

import hmac
from functools import lru_cache
from hashlib import blake2b
from ipaddress import ip_address

from tauwise.routes.probes import PROBES
from tauwise_service.settings import Settings
from tauwise_solver.refusal import Refusal

Headers = dict[bytes, bytes]

ANONYMOUS = ""


class Guard:
    def __init__(self, settings: Settings) -> None:
        self._digests = [_digest(key.get_secret_value().encode()) for key in settings.api_keys]
        self._hosts = frozenset(_name_in(host) for host in settings.allowed_hosts)

    def admit(self, path: str, headers: Headers) -> str:
        """Who the caller is, as the owner of jobs; or a problem."""
        # With keys, a page that has rebound its own name to this server still has no key.
        if not (self._digests or path in PROBES or _is_trusted(headers.get(b"host"), self._hosts)):
            detail = "The server does not go by this name. Add it to TAUWISE_ALLOWED_HOSTS."
            raise Refusal("unknown_host", "", detail)
        if not path.startswith("/v1"):
            return ANONYMOUS
        if _is_cross_site(headers):
            detail = "Pages on other sites may not call this server. Call it from your backend."
            raise Refusal("cross_site_request", "", detail)
        return self._authenticate(headers) if self._digests else ANONYMOUS

    def _authenticate(self, headers: Headers) -> str:
        scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
        # Digests are of one length, and every one is compared, so time tells nothing of a key.
        offered = _digest(key.strip())
        matches = sum(hmac.compare_digest(offered, digest) for digest in self._digests)
        if not matches or scheme.lower() != b"bearer":
            detail = "Send a valid API key as `Authorization: Bearer KEY`."
            raise Refusal("unauthorized", "", detail)
        return offered


def _digest(key: bytes) -> str:
    return blake2b(key, digest_size=32, person=b"tauwise key").hexdigest()


def _name_in(host: str) -> str:
    return (host[1:].partition("]") if host.startswith("[") else host.partition(":"))[0].lower()


@lru_cache(maxsize=64)
def _is_trusted(host: bytes | None, allowed: frozenset[str]) -> bool:
    """DNS rebinding needs a name that a stranger can register: not an address, nor one word."""
    name = _name_in((host or b"").decode("latin-1"))
    if "." not in name or name.endswith(".localhost") or allowed & {name, "*"}:
        return True
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def _is_cross_site(headers: Headers) -> bool:
    """Browsers say where a request comes from, which no page can forge. Programs say nothing."""
    if site := headers.get(b"sec-fetch-site"):
        return site not in (b"same-origin", b"none")
    if page := headers.get(b"origin") or headers.get(b"referer"):
        return page.partition(b"://")[2].partition(b"/")[0] != headers.get(b"host")
    return False
