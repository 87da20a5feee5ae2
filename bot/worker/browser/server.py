"""Serves a page its files, on loopback, and takes the tensors that it sends back."""

from __future__ import annotations

import io
import os
import secrets
import shutil
import threading
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

TYPES = {".html": "text/html", ".mjs": "text/javascript", ".wasm": "application/wasm"}
HEADERS = {
    # Cross-origin isolation, without which a page has no threads and only a coarse clock.
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
    "Content-Security-Policy": "default-src 'self' blob: data: 'unsafe-eval'",
    "Cache-Control": "no-store",
}


class Server(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files: dict[str, str | bytes] = {}
        """All that there is to get: by name, a path or the content."""
        self.prefix = f"/{secrets.token_hex(16)}/"  # other users of the host can reach the port
        self.url = f"http://127.0.0.1:{self.server_address[1]}{self.prefix}"
        threading.Thread(target=self.serve_forever, args=[None], daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        if (file := self.server.files.get(self._name())) is None:
            return self.send_error(404)
        with open(file, "rb") if isinstance(file, str) else io.BytesIO(file) as content:
            self._begin(content.seek(0, os.SEEK_END))
            content.seek(0)
            return shutil.copyfileobj(content, self.wfile)

    def do_PUT(self) -> None:
        if not self._name().startswith("outputs/"):
            return self.send_error(404)
        self.server.files[self._name()] = self.rfile.read(int(self.headers["Content-Length"]))
        return self._begin(0)

    def log_message(self, *_: Any) -> None:
        return

    def _name(self) -> str:
        prefix = self.server.prefix
        return self.path[len(prefix) :] if self.path.startswith(prefix) else ""

    def _begin(self, size: int) -> None:
        kind = TYPES.get(os.path.splitext(self.path)[1], "application/octet-stream")
        self.send_response(200)
        for header in (HEADERS | {"Content-Type": kind, "Content-Length": str(size)}).items():
            self.send_header(*header)
        self.end_headers()
