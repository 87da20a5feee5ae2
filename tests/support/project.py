"""A user's repository, and the installed command run in it."""

import contextlib
import io
import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np
import onnx

from bot.commands.main import main

LAGGARD = Path(sys.executable).with_name("laggard")
ROOT = Path(__file__).parents[2]
CONFIG = '[[benchmark]]\nname = "m"\nmodel = "m.onnx"\nthreshold = "40%"\n'


@dataclass
class Result:
    code: int
    output: str
    data: dict

    def finding(self, benchmark="m", metric="latency"):
        (found,) = [
            f for f in self.data["findings"] if (f["benchmark"], f["metric"]) == (benchmark, metric)
        ]
        return found

    def verdicts(self):
        findings = self.data["findings"]
        return {f["benchmark"]: f["verdict"] for f in findings if f["metric"] == "latency"}

    def values(self, benchmark="m"):
        measured = self.data["measurements"]
        return {m["metric"]: m["value"] for m in measured if m["benchmark"] == benchmark}


class Project:
    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)

    @classmethod
    def create(cls, path):
        project = cls(path)
        project.git("init", "-b", "main")
        return project

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        command = ["git", *identity, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        for name, content in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, onnx.ModelProto):
                content = content.SerializeToString()
            if content is None:
                file.unlink()
            else:
                file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files=None):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "change")
        return self.git("rev-parse", "HEAD")

    def add_remote(self, path):
        remote = Project(path)
        remote.git("init", "--bare", "-b", "main")
        self.git("remote", "add", "origin", f"file://{path}")
        return remote

    def records(self):
        paths = self.git("ls-tree", "-r", "--name-only", "laggard-data", "runs").split()
        return [json.loads(self.git("show", f"laggard-data:{path}")) for path in paths]

    def laggard(self, *arguments, program=LAGGARD):
        report = self.path.with_name(f"{self.path.name}-report.json")
        report.unlink(missing_ok=True)
        options = (
            []
            if arguments[0] in ("demo", "publish", "import", "dashboard", "init")
            else ["--json", report]
        )
        code, output = self.execute([program, *arguments, *options])
        print(output)  # noqa: T201 - pytest shows it when a test fails
        assert not any(line.strip().startswith('File "' + str(ROOT)) for line in output.split("\n"))
        return Result(code, output, json.loads(report.read_text()) if report.exists() else {})

    def execute(self, command):
        done = subprocess.run(command, cwd=self.path, capture_output=True, text=True, timeout=600)
        return done.returncode, done.stdout + done.stderr

    def execute_here(self, command):
        arguments = mock.patch("sys.argv", list(map(str, command)))
        with as_a_process(self.path, os.environ) as output, arguments:
            try:
                main()
                code = 0
            except SystemExit as end:
                code = end.code
        return code, output.getvalue()


@contextlib.contextmanager
def as_a_process(folder, variables):
    """Catches what is printed, and undoes what a command may change about its process."""
    with contextlib.ExitStack() as undo:
        for number in signal.SIGINT, signal.SIGTERM:
            undo.callback(signal.signal, number, signal.getsignal(number))
        undo.enter_context(contextlib.chdir(folder))
        undo.enter_context(mock.patch.dict(os.environ, dict(variables), clear=True))
        output = undo.enter_context(contextlib.redirect_stdout(io.StringIO()))
        undo.enter_context(contextlib.redirect_stderr(output))
        yield output


def entry(name, **keys):
    """A benchmark in the config, with a threshold that noise does not reach."""

    def written(value):
        if isinstance(value, dict):
            return "{ " + ", ".join(f"{key} = {written(v)}" for key, v in value.items()) + " }"
        return json.dumps(value)

    keys = {"name": name, "threshold": "40%"} | keys
    return "[[benchmark]]\n" + "".join(f"{key} = {written(v)}\n" for key, v in keys.items())


def npz(*arrays, **named):
    np.savez(file := io.BytesIO(), *arrays, **named)
    return file.getvalue()
