"""HTTP with a key, timeouts and retries, whose failures are the package's own exceptions."""

import json
import os
import random
import ssl
import time
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tauwise._errors import RequestRefused, ServiceError

if TYPE_CHECKING:
    import httpx

DEFAULT_URL = "http://127.0.0.1:8000"

_BUSY = (429, 503)
_REFUSED = (400, 413, 422)
_FIRST_PAUSE = 0.25


class Connection:
    """A pool of connections to one service. httpx loads here, so `summarize` never pays for it."""

    def __init__(self, url: str | None, api_key: str | None, timeout: float, retries: int) -> None:
        import httpx

        key = (api_key or os.environ.get("TAUWISE_CLIENT_KEY", "")).strip()
        if not (key.isascii() and key.isprintable()):
            # The HTTP library's own complaint would quote the key.
            raise RequestRefused("bad_api_key", "api_key", "An API key is printable ASCII.")
        try:
            address = httpx.URL(url or os.environ.get("TAUWISE_URL") or DEFAULT_URL)
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in ("http", "https") or not address.host:
            message = f"The service's URL must look like {DEFAULT_URL}."
            raise RequestRefused("bad_url", "url", message)

        self.url = str(address.copy_with(userinfo=b""))
        self._timeout, self._retries = timeout, retries
        self._http = httpx.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=timeout,
            verify=_certificates() if address.scheme == "https" else _no_certificates(),
        )

    def close(self) -> None:
        self._http.close()

    def send(
        self,
        method: str,
        path: str,
        body: dict[str, Any] | Path | None = None,
        *,
        headers: dict[str, str] | None = None,
        query: dict[str, Any] | None = None,
    ) -> "httpx.Response":
        """The successful response to a JSON body or a file, waiting out a busy service."""
        attempt = 0
        while not (response := self._attempt(method, path, body, headers or {}, query)).is_success:
            asked = response.headers.get("Retry-After", "")
            pause = float(asked) if asked.isdecimal() else _FIRST_PAUSE * 2**attempt
            busy = response.status_code in _BUSY and pause <= self._timeout
            if not busy or attempt >= self._retries:
                raise self._problem(response)
            # Callers that were turned away together should not all come back together.
            time.sleep(pause * random.uniform(1, 1.25))
            attempt += 1
        return response

    def _attempt(
        self,
        method: str,
        path: str,
        body: dict[str, Any] | Path | None,
        headers: dict[str, str],
        query: dict[str, Any] | None,
    ) -> "httpx.Response":
        import httpx

        with ExitStack() as stack:
            content: Any = None
            if isinstance(body, Path):
                content = stack.enter_context(body.open("rb"))
            elif body is not None:
                content = json.dumps(body, default=_plain)
                headers = {"Content-Type": "application/json", **headers}
            try:
                return self._http.request(
                    method, path, content=content, headers=headers, params=query
                )
            except httpx.TimeoutException as error:
                message = f"The service at {self.url} was silent for {self._timeout:g} s."
                raise ServiceError("timeout", None, message) from error
            except httpx.RequestError as error:
                message = (
                    f"No service answered at {self.url} ({error}). "
                    "Start one with `tauwise serve`, or give its URL."
                )
                raise ServiceError("unreachable", None, message) from error

    def _problem(self, response: "httpx.Response") -> ServiceError:
        status = response.status_code
        if "application/problem+json" not in response.headers.get("Content-Type", ""):
            message = f"The server at {self.url} answered {status} {response.reason_phrase}."
            return ServiceError("http_error", None, message, status)
        problem = response.json()
        kind = RequestRefused if status in _REFUSED else ServiceError
        detail = problem.get("detail", response.reason_phrase)
        if status == 401:
            verdict = "refused the" if "Authorization" in self._http.headers else "needs an"
            detail = f"The service at {self.url} {verdict} API key. Set TAUWISE_CLIENT_KEY."
        return kind(problem.get("code", "http_error"), problem.get("field"), detail, status)


def _plain(value: Any) -> Any:
    """NumPy's arrays and numbers, and mappings that are not dicts, as JSON's types."""
    return value.tolist() if hasattr(value, "tolist") else dict(value)


@cache
def _certificates() -> ssl.SSLContext:
    import httpx

    return httpx.create_ssl_context()


def _no_certificates() -> ssl.SSLContext:
    """For plain HTTP: trusts nobody, and saves reading the list of authorities."""
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
