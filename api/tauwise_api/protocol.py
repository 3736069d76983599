"""Two things that uvicorn's HTTP parser lacks: a limit on headers, and problem documents."""

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from tauwise_api.problems import HttpError

MAX_HEAD_BYTES = 512 * 1024
"""Generous, since it is counted in whole reads from the socket."""


class Protocol(HttpToolsProtocol):
    _head_bytes: int | None = None
    """How much has come of a request's head; None outside one."""

    def on_message_begin(self) -> None:
        self._head_bytes = 0
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._head_bytes is not None and not self.transport.is_closing():
            self._head_bytes += len(data)
            if self._head_bytes > MAX_HEAD_BYTES:
                self._refuse(HttpError(431, "headers_too_large", "The headers are over 512 KiB."))

    def send_400_response(self, msg: str) -> None:
        detail = "This is not a valid HTTP request, or its URL is over 64 KiB."
        self._refuse(HttpError(400, "bad_request", detail))

    def _refuse(self, problem: HttpError) -> None:
        response = problem.response()
        headers = b"".join(b"%b: %b\r\n" % header for header in response.raw_headers)
        head = STATUS_LINE[response.status_code] + headers + b"connection: close\r\n\r\n"
        self.transport.write(head + response.body)
        self.transport.close()
