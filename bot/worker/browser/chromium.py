"""A headless Chromium with one page, driven by its DevTools protocol over a pipe."""

from __future__ import annotations

import json
import os
import socket
import subprocess
from pathlib import Path
from typing import Any

FLAGS = (
    *("--headless", "--remote-debugging-pipe", "--user-data-dir=profile", "--no-first-run"),
    *("--no-startup-window", "--disable-breakpad"),
    *["--no-sandbox"] * (os.geteuid() == 0),  # it refuses to start as root otherwise
    # No name resolves, whatever the switches below may miss.
    *("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-extensions", "--disable-component-extensions-with-background-pages"),
    *("--disable-default-apps", "--disable-field-trial-config", "--metrics-recording-only"),
    *("--password-store=basic", "--use-mock-keychain", "--mute-audio"),
    # It is stopped during the other side's turns, which must not count as a hang.
    *("--disable-hang-monitor", "--disable-gpu-watchdog", "--disable-renderer-backgrounding"),
    "--disable-features=SpareRendererForSitePerProcess,OptimizationHints,MediaRouter,Translate,"
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,NetworkTimeServiceQuerying",
)
CHUNK, LOG_END = 1 << 16, 500
CRASH = (
    "The browser's page crashed, most likely for lack of memory. "
    "Lower `dims` or `rows`, or use a smaller model."
)


class Chromium:
    """It ends when this process does, as its pipe then closes."""

    def __init__(self, program: str, folder: str, flags: list[str]) -> None:
        """All that it writes goes to `folder`."""
        self._program, self._log = program, Path(folder, "log")
        self._pipe, far_end = socket.socketpair()
        self._unread, self._sent = bytearray(), 0
        self._page: dict[str, str] = {}
        homes = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"), folder)
        with far_end, self._log.open("wb") as log:
            subprocess.Popen(
                # It reads descriptor 3 and writes to 4.
                ["/bin/sh", "-c", 'exec "$@" 3<&0 4<&0 </dev/null', "sh", program, *FLAGS, *flags],
                cwd=folder,
                # Relative, as it makes a socket there, whose path has room for 108 bytes.
                env=os.environ | homes | {"TMPDIR": "."},
                stdin=far_end.fileno(),
                stdout=log,
                stderr=log,
            )
        self.version = self._ask("Browser.getVersion")["product"].rpartition("/")[2]

    def visit(self, url: str) -> None:
        target = self._ask("Target.createTarget", url="about:blank")
        self._page = self._ask("Target.attachToTarget", flatten=True, **target)
        if error := self._ask("Page.navigate", self._page, url=url).get("errorText"):
            raise ValueError(
                f"{self._program} cannot open a page on 127.0.0.1: {error}. "
                "Check that the loopback interface is up, and that no policy blocks it."
            )

    def call(self, function: str, *arguments: Any) -> Any:
        """One that page.mjs exports."""
        script = f"import('./page.mjs').then(page => page.{function}(...{json.dumps(arguments)}))"
        reply = self._ask(
            "Runtime.evaluate", self._page, expression=script, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in reply:
            thrown = reply["exceptionDetails"]["exception"]
            text = thrown.get("description") or str(thrown.get("value"))
            raise ValueError(text.partition("\n    at ")[0].removeprefix("Error: "))
        return reply["result"].get("value")

    def collect_garbage(self) -> None:
        self._ask("HeapProfiler.collectGarbage", self._page)

    def page_process(self) -> int:
        """Once it has done some work, which tells it from the browser's own pages."""
        processes = self._ask("SystemInfo.getProcessInfo")["processInfo"]
        return int(max((p["cpuTime"], p["id"]) for p in processes if p["type"] == "renderer")[1])

    def _ask(self, method: str, to: dict[str, str] | None = None, **parameters: Any) -> Any:
        self._sent += 1
        request = {"id": self._sent, "method": method, "params": parameters, **(to or {})}
        try:
            self._pipe.sendall(json.dumps(request).encode() + b"\0")
            while (reply := self._receive()).get("id") != self._sent:
                if reply.get("method") == "Inspector.targetCrashed":
                    raise ValueError(CRASH)
        except OSError:
            said = " ".join(self._log.read_text(errors="replace").split())[-LOG_END:]
            raise ValueError(
                f"{self._program} ended early. Check that it runs with --headless. It said: {said}"
            ) from None
        if "error" in reply:
            raise ValueError(f"{self._program} refused {method}: {reply['error']['message']}.")
        return reply["result"]

    def _receive(self) -> Any:
        searched = 0
        while (end := self._unread.find(0, searched)) < 0:
            if not (chunk := self._pipe.recv(CHUNK)):
                raise ConnectionResetError
            searched = len(self._unread)
            self._unread += chunk
        message, self._unread = self._unread[:end], self._unread[end + 1 :]
        return json.loads(message)
