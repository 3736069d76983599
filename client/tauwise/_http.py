"""HTTP with a key, timeouts and retries, whose failures are the package's own exceptions."""

import json
import os
import random
import time
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from tauwise._errors import RequestRefused, ServiceError, error_of
from tauwise._transport import Call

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
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        # Plain HTTP has no certificate to verify, and is spared reading the list of authorities.
        verify = address.scheme == "https"
        self._connect = partial(
            httpx.Client, base_url=address, headers=self._headers, verify=verify
        )
        # By process, since a fork that shared its parent's sockets would read the parent's answers.
        self._pools = {os.getpid(): self._connect()}

    def close(self) -> None:
        if pool := self._pools.get(os.getpid()):
            pool.close()

    def send(self, call: Call) -> tuple[bytes, list[str]]:
        """Tries again if the service is busy, or if it closed a connection that had been idle."""
        import httpx

        # The server reads an uploaded file, and may fit a model to it, before it says anything.
        timeout = self._timeout * (3 if isinstance(call.body, Path) else 1)
        for attempt in count():
            try:
                response = self._attempt(call, timeout)
            except httpx.TimeoutException as error:
                message = f"The service at {self.url} was silent for {timeout:g} s."
                raise ServiceError("timeout", None, message) from error
            except httpx.RequestError as error:
                was_closed = isinstance(error, httpx.RemoteProtocolError | httpx.ReadError)
                if was_closed and attempt < self._retries:
                    continue
                message = (
                    f"No service answered at {self.url} ({error}). "
                    "Start one with `tauwise serve`, or give its URL."
                )
                raise ServiceError("unreachable", None, message) from error
            if response.is_success:
                break
            asked = response.headers.get("Retry-After", "")
            pause = float(asked) if asked.isdecimal() else _FIRST_PAUSE * 2**attempt
            busy = response.status_code in _BUSY and pause <= self._timeout
            if not busy or attempt >= self._retries:
                raise self._problem(response)
            # Callers that were turned away together should not all come back together.
            time.sleep(pause * random.uniform(1, 1.25))
        return response.content, json.loads(response.headers.get("Tauwise-Notes", "[]"))

    def _attempt(self, call: Call, timeout: float) -> "httpx.Response":
        headers = {"Content-Type": "application/json"} if isinstance(call.body, bytes) else {}
        if call.media_type:
            headers["Accept"] = call.media_type
        if call.as_job:
            headers["Prefer"] = "respond-async"
        pool = self._pools.get(os.getpid()) or self._pools.setdefault(os.getpid(), self._connect())
        send = partial(pool.request, call.method, call.path, headers=headers, timeout=timeout)
        if not isinstance(call.body, Path):
            return send(content=call.body)
        with call.body.open("rb") as file:
            return send(content=file, params=call.query)

    def _problem(self, response: "httpx.Response") -> ServiceError:
        status = response.status_code
        if "application/problem+json" not in response.headers.get("Content-Type", ""):
            message = f"The server at {self.url} answered {status} {response.reason_phrase}."
            return ServiceError("http_error", None, message, status)
        problem = {"code": "http_error", "detail": response.reason_phrase} | response.json()
        if status == 401:
            verdict = "refused the" if self._headers else "needs an"
            problem["detail"] = (
                f"The service at {self.url} {verdict} API key. Set TAUWISE_CLIENT_KEY."
            )
        return error_of(problem | {"status": status})
