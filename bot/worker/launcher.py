"""Imports the runtime once, then forks a worker for each request.

Importing takes longer than measuring a small model. The launcher never opens a model, so each
worker still has its own session, threads and memory.
"""

import contextlib
import gc
import importlib
import json
import os
import socket
import sys
from typing import Any


def serve(descriptor: int, kind: str, preloads: bool) -> None:
    """`kind` names the class that answers the requests, such as "onnx.session:Session"."""
    control = socket.socket(fileno=descriptor)
    # Apple's frameworks do not survive a fork, so there each worker imports for itself.
    if preloads and sys.platform == "linux":
        with contextlib.suppress(Exception):  # the worker meets the same error and reports it
            _answerer(kind)
    gc.freeze()
    _send(control, {"ready": True})
    while True:
        message, descriptors, _, _ = socket.recv_fds(control, 64, 1)
        if not message:
            return
        if descriptors:
            _send(control, {"pid": _fork(control, descriptors[0], kind)})
        else:
            _, status = os.waitpid(int(message), 0)
            _send(control, {"status": os.waitstatus_to_exitcode(status)})


def _answerer(kind: str) -> Any:
    module, _, name = kind.partition(":")
    return getattr(importlib.import_module(f".{module}", __package__), name)


def _fork(control: socket.socket, descriptor: int, kind: str) -> int:
    pid = os.fork()
    if pid == 0:
        try:
            control.close()
            _work(socket.socket(fileno=descriptor), kind)
        finally:
            os._exit(0)
    os.close(descriptor)
    return pid


def _work(channel: socket.socket, kind: str) -> None:
    session = None
    for line in channel.makefile("rb"):
        request = json.loads(line)
        try:
            if session is None:
                session = _answerer(kind)()
            _send(channel, getattr(session, request.pop("do"))(**request))
        except ImportError as error:
            remedy = "Install it there, or name another `python`."
            _send(channel, {"error": f"{sys.executable} lacks a library: {error}. {remedy}"})
        except Exception as error:  # the runtime's errors share no narrower class
            _send(channel, {"error": str(error).strip() or type(error).__name__})


def _send(channel: socket.socket, reply: dict[str, Any]) -> None:
    channel.sendall(json.dumps(reply).encode() + b"\n")
