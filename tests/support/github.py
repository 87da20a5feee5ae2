"""A GitHub on loopback: the REST calls that Laggard makes, and git over HTTP behind the token."""

import base64
import json
import os
import subprocess
import sys
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from support.rest import Rest

TOKEN = "loopback-token"
LOGIN = "AUTHORIZATION: basic " + base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
API = "/api/v3"  # as on GitHub Enterprise Server


class GitHub(Rest, ThreadingHTTPServer):
    """Serves the repository o/r from `root`/o/r."""

    def __init__(self, root, description=None):
        ThreadingHTTPServer.__init__(self, ("127.0.0.1", 0), Handler)
        self.root, self.url = root, f"http://127.0.0.1:{self.server_port}"
        Rest.__init__(self, self.url)
        self.api_url, self.calls, self.description = self.url + API, [], description
        self.mistakes = []
        self.meddle = lambda verb, path, serve: serve()
        """Replace it to fail before or after serving. None as a reply drops the connection."""
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        assert not self.mistakes, self.mistakes[0]

    def handle_error(self, *_):
        if not isinstance(sys.exception(), ConnectionError):
            self.mistakes.append(traceback.format_exc())


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self):
        address, body = urlsplit(self.path), self.body()
        logins = self.headers.get_all("Authorization", [])
        if not address.path.startswith(API):
            if logins != [LOGIN.partition(": ")[2]]:
                return self.reply(401, {}, {"WWW-Authenticate": "Basic"})
            return self.git(address, body)
        path, query = address.path.removeprefix(API), dict(parse_qsl(address.query))
        self.server.calls.append((self.command, path))
        if logins != [f"token {TOKEN}"]:
            return self.reply(401, {"message": "Bad credentials"})
        data = json.loads(body or "{}")
        reply = self.server.meddle(self.command, path, lambda: self.rest(path, query, data))
        return self.reply(*reply) if reply else None

    do_GET = do_POST = do_PATCH = do_DELETE = answer

    def rest(self, path, query, data):
        status, content = self.server.serve(self.command, path, query | data)
        headers = {}
        if isinstance(content, list):
            size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
            if page * size < len(content):
                following = urlencode(query | {"page": page + 1})
                headers["Link"] = f'<{self.server.api_url}{path}?{following}>; rel="next"'
            content = content[(page - 1) * size : page * size]
        if description := self.server.description:
            content = description.check(self.command, path, query, data, status, content)
        return status, b"" if content is None else json.dumps(content).encode(), headers

    def git(self, address, body):
        if "contents" in self.server.denied and "receive-pack" in self.path:
            return self.reply(403, {})
        environment = os.environ | {
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "REMOTE_USER": "x-access-token",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": address.path,
            "QUERY_STRING": address.query,
        }
        done = subprocess.run(
            ["git", "http-backend"], input=body, env=environment, capture_output=True
        )
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return self.reply(int(headers.pop("Status", "200")[:3]), content, headers)

    def body(self):
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def reply(self, status, content, headers=None):
        payload = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json"} | (headers or {})).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)
