"""A server on this machine alone, which takes what a browser extension posts and nothing from a web page."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from queue import Empty, SimpleQueue
from socketserver import ThreadingTCPServer
from threading import Thread

from duipai.errors import DuipaiError
from duipai.i18n import _
from duipai.units import format_bytes

MOST_BYTES = 32 << 20
_OWN_HOST = re.compile(r"(?i)(localhost|127\.0\.0\.1)(:\d+)?")
_EXTENSION = re.compile(r"(chrome|moz|safari-web)-extension://[\w.-]+")


class Mailbox(ThreadingTCPServer):
    """Takes posts in threads of its own, and queues their bodies."""

    daemon_threads = True
    allow_reuse_address = os.name != "nt"  # on Windows it would take a port from under another program

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.arrivals: SimpleQueue[bytes | DuipaiError] = SimpleQueue()

    @property
    def port(self) -> int:
        return self.server_address[1]

    def take(self) -> bytes:
        """Wait for the next body and return it. Raises DuipaiError for one that was too large."""
        while True:
            with suppress(Empty):  # in slices, since on Windows Ctrl-C does not interrupt a wait
                arrival = self.arrivals.get(timeout=0.1)
                if isinstance(arrival, DuipaiError):
                    raise arrival
                return arrival


@contextmanager
def open_mailbox(ports: Sequence[int]) -> Iterator[Mailbox]:
    """Listen on the first of these ports that is free, until the block ends."""
    with _first_free(ports) as mailbox:
        Thread(target=mailbox.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield mailbox
        finally:
            mailbox.shutdown()


def _first_free(ports: Sequence[int]) -> Mailbox:
    for port in ports:
        with suppress(OSError, OverflowError):
            return Mailbox(port)
    raise DuipaiError(
        _("No port is free to listen on; tried {ports}.").format(ports=", ".join(map(str, ports))),
        _("Add another port in the extension's options, and give it with --port."),
    )


class _Handler(BaseHTTPRequestHandler):
    server: Mailbox
    timeout = 10

    def handle(self) -> None:
        with suppress(ConnectionError):  # the extension hangs up without waiting long for a reply
            super().handle()

    def do_POST(self) -> None:
        self.send_response(self._receive())
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass

    def _receive(self) -> HTTPStatus:
        if not self._is_from_an_extension():
            return HTTPStatus.FORBIDDEN
        if not re.fullmatch(r"[0-9]{1,18}", length := self.headers.get("Content-Length", "")):
            return HTTPStatus.LENGTH_REQUIRED
        if int(length) > MOST_BYTES:
            message = _("The problem is larger than {size}.").format(size=format_bytes(MOST_BYTES))
            self.server.arrivals.put(DuipaiError(message, _("Download its tests from the judge.")))
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE
        self.server.arrivals.put(self.rfile.read(int(length)))
        return HTTPStatus.OK

    def _is_from_an_extension(self) -> bool:
        """Tell a browser extension from a web page.

        A page cannot hide its origin, nor post JSON without leave, which we never give. One whose own
        name is made to lead here shows that name as the host.
        """
        origin = self.headers.get("Origin")
        return bool(
            (origin is None or _EXTENSION.fullmatch(origin))
            and self.headers.get_content_type() == "application/json"
            and _OWN_HOST.fullmatch(self.headers.get("Host", ""))
        )
