"""A GitHub on loopback: the REST calls that Laggard makes, and git over HTTP behind the token."""

import base64
import json
import os
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "loopback-token"
LOGIN = "AUTHORIZATION: basic " + base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
BOT = "github-actions[bot]"


class GitHub(ThreadingHTTPServer):
    """Serves the repository o/r from `root`/o/r."""

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), Handler)
        self.root, self.url = root, f"http://127.0.0.1:{self.server_port}"
        self.comments, self.calls, self.merged = [], [], {}
        self.outages = 0
        self.read_only, self.login, self.fail_after_post = False, BOT, False
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def add_comment(self, number, body, login):
        identifier = len(self.comments) + 1
        self.comments.append(
            {
                "id": identifier,
                "issue": number,
                "body": body,
                "user": login and {"login": login},
                "url": f"{self.url}/repos/o/r/issues/comments/{identifier}",
                "html_url": f"{self.url}/o/r/pull/{number}#issuecomment-{identifier}",
            }
        )
        return self.comments[-1]

    def bodies(self, number):
        return [comment["body"] for comment in self.comments if comment["issue"] == number]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self):
        address, body = urlsplit(self.path), self.body()
        logins = self.headers.get_all("Authorization", [])
        if address.path.startswith("/o/"):
            if logins != [LOGIN.partition(": ")[2]]:
                return self.reply(401, {}, {"WWW-Authenticate": "Basic"})
            return self.git(address, body)
        self.server.calls.append((self.command, address.path))
        if self.server.outages:
            self.server.outages -= 1
            return self.reply(502, {"message": "Bad gateway"})
        if logins != [f"token {TOKEN}"]:
            return self.reply(401, {"message": "Bad credentials"})
        if self.command != "GET" and self.server.read_only:
            return self.reply(403, {"message": "Resource not accessible by integration"})
        return self.reply(*self.rest(address, json.loads(body or "{}")))

    do_GET = do_POST = do_PATCH = answer

    def rest(self, address, data):
        server, route = self.server, f"{self.command} {address.path}"
        if len(data.get("body", "")) > 65_536:
            return 422, {"message": "Body is too long"}
        if found := re.fullmatch(r"GET /repos/o/r/issues/(\d+)/comments", route):
            return self.page([c for c in server.comments if c["issue"] == int(found[1])], address)
        if found := re.fullmatch(r"POST /repos/o/r/issues/(\d+)/comments", route):
            comment = server.add_comment(int(found[1]), data["body"], server.login)
            return (502, {"message": "Bad gateway"}) if server.fail_after_post else (201, comment)
        if found := re.fullmatch(r"PATCH /repos/o/r/issues/comments/(\d+)", route):
            server.comments[int(found[1]) - 1]["body"] = data["body"]
            return 200, server.comments[int(found[1]) - 1]
        if found := re.fullmatch(r"GET /repos/o/r/commits/(\w+)/pulls", route):
            number = server.merged.get(found[1])
            return 200, [{"number": number, "merged_at": "2027-01-01T00:00:00Z"}] if number else []
        if route == "GET /user":
            is_person = server.login != BOT
            return (200, {"login": server.login}) if is_person else (403, {"message": "Forbidden"})
        return 404, {"message": "Not Found"}

    def page(self, items, address):
        query = parse_qs(address.query)
        size, page = int(query.get("per_page", [30])[0]), int(query.get("page", [1])[0])
        following = f'<{self.server.url}{address.path}?per_page={size}&page={page + 1}>; rel="next"'
        headers = {"Link": following} if page * size < len(items) else {}
        return 200, items[(page - 1) * size : page * size], headers

    def git(self, address, body):
        if self.server.read_only and "receive-pack" in self.path:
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
