"""JSON lines over a socket of their own, so that nothing a model prints can garble them."""

import json
import select
import socket
from typing import Any


class Channel:
    def __init__(self, timeout: float) -> None:
        self.socket, self.far_end = socket.socketpair()
        self.socket.settimeout(timeout)
        self._lines = self.socket.makefile("rb")

    def wait(self, seconds: float) -> bool:
        """Whether there is something to receive within that time."""
        watch = select.poll()
        watch.register(self.socket, select.POLLIN)
        return bool(watch.poll(seconds * 1000))

    def receive(self) -> dict[str, Any]:
        if not (line := self._lines.readline()):
            raise ConnectionResetError
        reply: dict[str, Any] = json.loads(line)
        return reply

    def close(self) -> None:
        for end in (self._lines, self.socket, self.far_end):
            end.close()
