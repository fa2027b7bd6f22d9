"""A stand-in for an enrolment service, to try enrol.py on: `PUT /people/ID` with an image.

It matches nothing. It refuses an ID, or a file, that it has seen before.
"""

import argparse
import contextlib
import hashlib
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockService(ThreadingHTTPServer):
    """Listens on loopback, and remembers whom it has enrolled."""

    request_queue_size = 128  # the default of 5 drops connections when many clients start at once

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.people: set[str] = set()
        self.files: set[bytes] = set()
        self.lock = threading.Lock()

    def enrol(self, person: str, file: bytes) -> bool:
        """Whether both the person and the file were new."""
        digest = hashlib.sha256(file).digest()
        with self.lock:
            if person in self.people or digest in self.files:
                return False
            self.people.add(person)
            self.files.add(digest)
            return True


class Handler(BaseHTTPRequestHandler):
    """One connection."""

    server: MockService
    protocol_version = "HTTP/1.1"

    def do_PUT(self) -> None:
        """Enrols the person that the path names."""
        file = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(HTTPStatus.CREATED if self.server.enrol(self.path, file) else HTTPStatus.CONFLICT)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """A line for each request would cost more than the request."""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=9000, help="default: %(default)s")
    with MockService(parser.parse_args().port) as service, contextlib.suppress(KeyboardInterrupt):
        print(f"listening on http://127.0.0.1:{service.server_port}", flush=True)
        service.serve_forever()
