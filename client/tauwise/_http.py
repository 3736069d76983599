"""HTTP with a key, timeouts and retries, whose failures are the package's own exceptions."""

import json
import os
import random
import ssl
import time
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from tauwise._errors import RequestRefused, ServiceError, error_of
from tauwise._transport import Call, Reply

if TYPE_CHECKING:
    import httpx

DEFAULT_URL = "http://127.0.0.1:8000"

_BUSY = (429, 503)
_FIRST_PAUSE = 0.25


class HttpTransport:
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
            verify=_certificates() if address.scheme == "https" else _no_certificates(),
        )

    def close(self) -> None:
        self._http.close()

    def send(self, call: Call) -> Reply:
        """Waits out a busy service."""
        attempt = 0
        while not (response := self._attempt(call)).is_success:
            asked = response.headers.get("Retry-After", "")
            pause = float(asked) if asked.isdecimal() else _FIRST_PAUSE * 2**attempt
            busy = response.status_code in _BUSY and pause <= self._timeout
            if not busy or attempt >= self._retries:
                raise self._problem(response)
            # Callers that were turned away together should not all come back together.
            time.sleep(pause * random.uniform(1, 1.25))
            attempt += 1
        return Reply(response.content, json.loads(response.headers.get("Tauwise-Notes", "[]")))

    def _attempt(self, call: Call) -> "httpx.Response":
        import httpx

        headers = {"Content-Type": "application/json"} if isinstance(call.body, bytes) else {}
        if call.media_type:
            headers["Accept"] = call.media_type
        if call.as_job:
            headers["Prefer"] = "respond-async"
        # The server reads an uploaded file, and may fit a model to it, before it says anything.
        timeout = self._timeout * (3 if isinstance(call.body, Path) else 1)
        with (
            call.body.open("rb") if isinstance(call.body, Path) else nullcontext(call.body) as body
        ):
            try:
                return self._http.request(
                    call.method,
                    call.path,
                    content=body,
                    headers=headers,
                    params=call.query or None,
                    timeout=timeout,
                )
            except httpx.TimeoutException as error:
                message = f"The service at {self.url} was silent for {timeout:g} s."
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
        problem = {"code": "http_error", "detail": response.reason_phrase} | response.json()
        if status == 401:
            verdict = "refused the" if "Authorization" in self._http.headers else "needs an"
            problem["detail"] = (
                f"The service at {self.url} {verdict} API key. Set TAUWISE_CLIENT_KEY."
            )
        return error_of(problem | {"status": status})


@cache
def _certificates() -> ssl.SSLContext:
    import httpx

    return httpx.create_ssl_context()


def _no_certificates() -> ssl.SSLContext:
    """For plain HTTP: trusts nobody, and saves reading the list of authorities."""
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
