"""Imports the runtime once, then forks a worker for each request.

Importing takes longer than measuring a small model. The launcher never opens a model, so each
worker still has its own session, threads and memory.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import json
import os
import socket
import sys
from typing import Any


def serve(descriptor: int) -> None:
    control = socket.socket(fileno=descriptor)
    # Apple's frameworks do not survive a fork, so there each worker imports for itself.
    if sys.platform == "linux":
        with contextlib.suppress(Exception):  # the worker meets the same error and reports it
            importlib.import_module(".session", __package__)
    gc.freeze()
    _send(control, {"ready": True})
    while True:
        message, descriptors, _, _ = socket.recv_fds(control, 64, 1)
        if not message:
            return
        if descriptors:
            _send(control, {"pid": _fork(control, descriptors[0])})
        else:
            _, status = os.waitpid(int(message), 0)
            _send(control, {"status": os.waitstatus_to_exitcode(status)})


def _fork(control: socket.socket, descriptor: int) -> int:
    pid = os.fork()
    if pid == 0:
        try:
            control.close()
            _work(socket.socket(fileno=descriptor))
        finally:
            os._exit(0)
    os.close(descriptor)
    return pid


def _work(channel: socket.socket) -> None:
    session = None
    for line in channel.makefile("rb"):
        request = json.loads(line)
        try:
            if session is None:
                session = importlib.import_module(".session", __package__).Session()
            _send(channel, getattr(session, request.pop("do"))(**request))
        except ImportError as error:
            remedy = "Install numpy and onnxruntime there, or name another `python`."
            _send(channel, {"error": f"{sys.executable} cannot run models: {error}. {remedy}"})
        except Exception as error:  # the runtime's errors share no narrower class
            _send(channel, {"error": str(error).strip() or type(error).__name__})


def _send(channel: socket.socket, reply: dict[str, Any]) -> None:
    channel.sendall(json.dumps(reply).encode() + b"\n")
