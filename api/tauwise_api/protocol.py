"""What uvicorn's HTTP protocol lacks.

That is a limit on headers, problem documents, the body of a request that offers an upgrade, word
to the application when a caller has gone, and a Ctrl-C that does not wait for callers.
"""

import signal
from itertools import chain
from typing import Any

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from tauwise_api.gateway import abandon
from tauwise_api.problems import problem_response
from tauwise_api.requests import ARRIVED
from tauwise_solver.refusal import Refusal

MAX_HEAD_BYTES = 512 * 1024
LINGER_SECONDS = 2


class Protocol(HttpToolsProtocol):
    _pending_bytes = 0
    """How much has come since a head or a piece of a body last ended."""
    _refused = False
    _interrupted = False

    @classmethod
    def hang_up_on_interrupt(cls) -> None:
        """Call it once uvicorn has set its own handler of Ctrl-C, which treats it as SIGTERM."""
        begin_shutdown: Any = signal.getsignal(signal.SIGINT)

        def interrupt(*arguments: object) -> None:
            cls._interrupted = True
            begin_shutdown(*arguments)

        signal.signal(signal.SIGINT, interrupt)

    def shutdown(self) -> None:
        super().shutdown()
        if self._interrupted:
            self.transport.abort()

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        while data and not self._refused:
            data = self._parse(data)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self.cycle and not self.cycle.response_started:
            abandon(self.cycle.scope)  # type: ignore[arg-type]

    def on_headers_complete(self) -> None:
        self._pending_bytes = 0
        # Each header has a colon, a space and two bytes that end its line.
        size = sum(map(len, chain(*self.headers))) + 4 * len(self.headers)
        if size > MAX_HEAD_BYTES:
            raise _head_too_large()
        if not self.parser.should_upgrade():
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._pending_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            self.scope[ARRIVED] = True  # type: ignore[literal-required]
            super().on_message_complete()
            if not self.pipeline:
                # A large body pauses reading, and only a read shows that the caller has gone.
                self.flow.resume_reading()

    def _parse(self, data: bytes) -> bytes:
        """Returns what is still to be parsed."""
        self._pending_bytes += len(data)
        try:
            self.parser.feed_data(data)
        except HttpParserUpgrade as offer:
            if self.parser.get_method() != b"CONNECT":
                return self._decline_upgrade() + data[offer.args[0] :]
            self._refuse(_not_http())
        except HttpParserError as error:
            cause = error.__context__
            self._refuse(cause if isinstance(cause, Refusal) else _not_http())
        else:
            if self._pending_bytes > MAX_HEAD_BYTES:
                self._refuse(_head_too_large())
        return b""

    def _decline_upgrade(self) -> bytes:
        """The head without its offer, for a new parser: this one has skipped the body."""
        version = self.parser.get_http_version().encode()
        lines = [b"%b %b HTTP/%b" % (self.parser.get_method(), self.url, version)]
        lines += [b"%b: %b" % header for header in self.headers if header[0] != b"upgrade"]
        self.parser = HttpRequestParser(self)
        self.parser.set_dangerous_leniencies(lenient_data_after_close=True)
        return b"\r\n".join([*lines, b"", b""])

    def _refuse(self, problem: Refusal) -> None:
        self._refused = True
        if self.cycle and not self.cycle.response_complete:
            # Nothing more may be written.
            self.cycle.disconnected, self.cycle.waiting_for_100_continue = True, False
        response = problem_response(problem)
        headers = b"".join(b"%b: %b\r\n" % header for header in response.raw_headers)
        head = STATUS_LINE[response.status_code] + headers + b"connection: close\r\n\r\n"
        self.transport.write(head + response.body)
        # Closing on unread data would reset the connection, and the caller would lose the answer.
        self.transport.write_eof()
        self.loop.call_later(LINGER_SECONDS, self.transport.close)


def _head_too_large() -> Refusal:
    return Refusal("headers_too_large", "", "The headers are over 512 KiB.")


def _not_http() -> Refusal:
    detail = "This is not a valid HTTP request, or its URL is over 64 KiB."
    return Refusal("bad_request", "", detail)
