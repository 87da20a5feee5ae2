"""Faults that users of other benchmark tools have met, and that no other file tests."""

import numpy as np
from support.project import entry, npz

TAKES_TURNS = """
import os, pathlib, time

def prepare():
    folder = pathlib.Path(os.environ["MEETING"])
    def call():
        (folder / f"{os.getpid()}.pid").touch()
        for other in {file.stem for file in folder.glob("*.pid")} - {str(os.getpid())}:
            if (status := pathlib.Path("/proc", other, "status")).exists():
                (folder / status.read_text().split("State:")[1].split()[0]).touch()
    return call
"""
COLD_START = """
import time

def prepare():
    time.sleep(0.6)
    pauses = iter([0.3])
    return lambda: time.sleep(next(pauses, 0))
"""
BY_SIZE = "import time\n\ndef prepare():\n    return lambda x: time.sleep({})\n"


def test_the_idle_side_is_stopped(project, tmp_path, monkeypatch):
    monkeypatch.setenv("MEETING", str(tmp_path / "temp"))
    config = entry("f", function="f.py:prepare", threshold="900%", budget="1 ms")
    project.commit({"laggard.toml": config, "f.py": TAKES_TURNS})
    project.write({"f.py": TAKES_TURNS + "# changed"})
    project.laggard("compare")
    assert (tmp_path / "temp/T").exists()


def test_loading_and_the_first_call_stay_out_of_the_latency(project):
    project.commit({"laggard.toml": entry("f", function="f.py:prepare"), "f.py": COLD_START})
    values = project.laggard("run").values("f")
    assert values["load_time"] >= 0.6
    assert values["first_run"] >= 0.3 > values["mean"]


def test_a_slowdown_at_one_size_is_found_by_the_sweep(project):
    config = entry(
        "f", function="f.py:prepare", inputs="x.npz", rows=[1, 64], threshold="200%", budget="1 ms"
    )
    files = {"laggard.toml": config, "x.npz": npz(x=np.zeros((1, 1)))}
    project.commit(files | {"f.py": BY_SIZE.format("0.001")})
    project.write({"f.py": BY_SIZE.format("0.001 if len(x) == 1 else 0.02")})
    findings = project.laggard("compare").data["findings"]
    assert {f["benchmark"] for f in findings if f["gated"] and f["confirmed"]} == {"f[rows=64]"}
