"""Functions and plain commands. Sleeps make the planted slowdowns far larger than any noise."""

import json
import os
import sys
import sysconfig
import venv

import numpy as np
import psutil
import pytest
from support.project import entry, npz

SECRET = "hunter2"
BENCH = "import work\n\ndef prepare():\n    return work.run\n"
FUNCTION = entry("f", function="benchmarks/work.py:prepare")


def work(seconds):
    return f"import time\n\ndef run():\n    time.sleep({seconds})\n"


def test_a_slower_function_is_confirmed_with_each_side_importing_its_own(project, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(project.path / "lib"))
    files = {"laggard.toml": FUNCTION, "benchmarks/work.py": BENCH}
    project.commit(files | {"lib/work.py": work(0.001)})
    project.write({"lib/work.py": work(0.02)})
    result = project.laggard("compare")
    assert (result.code, result.finding("f")["confirmed"]) == (1, True)
    assert result.finding("f")["head"] >= 0.02
    assert "model_size" not in result.values("f")
    assert project.git("status", "--short") == "M lib/work.py"


def test_a_slower_and_larger_command_is_confirmed(project):
    hungry = f"sleep 0.2; {sys.executable} -S -c \"b'x' * 200_000_000\""
    project.commit({"laggard.toml": entry("c", command="sh job.sh"), "job.sh": "true"})
    project.write({"job.sh": hungry})
    result = project.laggard("compare")
    memory = result.finding("c", "peak_memory")
    assert (result.code, result.finding("c")["confirmed"]) == (1, True)
    assert memory["base"] < 30e6 < 200e6 < memory["head"]


def test_what_the_base_cannot_run_is_new_only_if_its_config_lacks_it(project):
    old = entry("old", command="test -e made")
    project.commit({"laggard.toml": old})
    new = entry("new", command="test -e made") + FUNCTION
    files = {"made": "", "benchmarks/work.py": BENCH, "work.py": work(0)}
    project.write(files | {"laggard.toml": old + new})
    result = project.laggard("compare")
    assert result.verdicts() == {"old": "failed", "new": "added", "f": "added"}
    assert result.finding("old")["note"].startswith("On base: The command failed")
    assert result.values("new")["latency"] > 0 < result.values("f")["latency"]


FAULTS = {
    "raises": (f"def prepare():\n    raise KeyError('{SECRET}')", "KeyError at raises.py:2"),
    "exits": ("def prepare():\n    return lambda: exit(0)", "raised SystemExit"),
    "lacks": ("import absent_library", "no module 'absent_library'"),
    "undefined": ("x = 1", "`prepare` is not defined"),
    "returns": ("def prepare():\n    return 3", "must return the callable"),
    "lazy": ("async def go(): ...\ndef prepare():\n    return go", "coroutine"),
    "crashes": ("import os\ndef prepare():\n    return os.abort", "SIGABRT"),
}
COMMAND_FAULTS = {
    "fails": (f"echo {SECRET}; exit 4", "exit code 4"),
    "unknown": ("build/bench", "make what git ignores with `setup`"),
    "signals": ("kill 0", "signal 15"),
}


def test_each_fault_names_its_cause_and_output_stays_in_the_log(project):
    config = "".join(entry(name, function=f"{name}.py:prepare") for name in FAULTS)
    config += "".join(entry(name, command=text) for name, (text, _) in COMMAND_FAULTS.items())
    files = {f"{name}.py": text for name, (text, _) in FAULTS.items()}
    project.commit(files | {"laggard.toml": config + entry("fine", command="true")})
    result = project.laggard("run")
    for name, (_, cause) in (FAULTS | COMMAND_FAULTS).items():
        assert cause in result.finding(name)["note"]
    assert (result.code, set(result.verdicts().values())) == (3, {"failed"})
    assert result.values("fine")["latency"] > 0
    assert result.output.count(SECRET) >= 2
    assert SECRET not in json.dumps(result.data)


def test_children_end_too_even_in_a_group_of_their_own(project):
    code = (
        "import subprocess\ndef prepare():\n"
        "    child = subprocess.Popen(['sleep', '99'], start_new_session=True)\n"
        "    print(child.pid, file=open('pids', 'a'), flush=True)\n    return int"
    )
    hangs = "sleep 99 & echo $! >> pids; timeout 99 sleep 99 & echo $! >> pids; wait"
    config = entry("c", command=hangs, timeout="3 s")
    config += entry("f", function="f.py:prepare", budget="1 ms")
    project.write({"laggard.toml": config, "f.py": code})
    assert "The command timed out" in project.laggard("run").finding("c")["note"]
    pids = list(map(int, (project.path / "pids").read_text().split()))
    left = [psutil.Process(pid).status() for pid in pids if psutil.pid_exists(pid)]
    assert len(pids) == 3
    assert set(left) <= {psutil.STATUS_ZOMBIE}


def test_no_token_reaches_the_users_code(project, monkeypatch):
    for name in ("GITHUB_TOKEN", "GH_TOKEN", "LAGGARD_TOKEN", "ACTIONS_RUNTIME_TOKEN"):
        monkeypatch.setenv(name, SECRET)
    check = f"! env | grep -q {SECRET}"
    code = (
        f"import os\ndef prepare():\n    assert '{SECRET}' not in str(os.environ)\n    return int"
    )
    config = entry("c", command=check, setup=check) + entry("f", function="f.py:prepare")
    project.commit({"laggard.toml": config, "f.py": code})
    result = project.laggard("run")
    assert result.code == 0
    assert len(result.data["evidence"]) == 2


@pytest.mark.parametrize(
    "key", [{"function": "benchmarks/work.py:prepare"}, {"command": "python benchmarks/work.py"}]
)
def test_an_install_that_points_both_sides_at_one_checkout_is_caught(project, tmp_path, key):
    venv.create(home := tmp_path / "venv", symlinks=True)
    packages = sysconfig.get_path("purelib", vars={"base": home})
    load = f"import sys; sys.path.append('{project.path}/lib'); import work; sys.path.pop()"
    with open(f"{packages}/editable.pth", "w") as file:
        file.write(load)
    config = entry("f", python=str(home / "bin/python"), **key)
    project.commit({"laggard.toml": config, "benchmarks/work.py": BENCH, "lib/work.py": work(0)})
    assert "lib/work.py from another checkout" in project.laggard("compare").finding("f")["note"]


def test_no_way_to_name_the_users_checkout_gives_both_sides_its_code(
    project, tmp_path, monkeypatch
):
    venv.create(home := tmp_path / "venv", symlinks=True)
    packages = sysconfig.get_path("purelib", vars={"base": home})
    with open(f"{packages}/editable.pth", "w") as file:
        file.write(f"{project.path}/src\n{project.path}/build")
    monkeypatch.setenv("PATH", f"{project.path}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(project.path))
    commands = {
        "pythonpath": "PYTHONPATH=. python -c 'import work'",
        "path": "job",
        "workspace": "$GITHUB_WORKSPACE/bin/job",
        "built": "python -c 'import built'",
    }
    keys = {"format": "csv", "python": str(home / "bin/python")}
    config = "".join(entry(name, command=text, **keys) for name, text in commands.items())

    def printing(value):
        table = f"benchmark,value,unit\\na,{value},s"
        code = f"print('{table}')"
        return {"src/work.py": code, "build/built.py": code, "bin/job": f"printf '{table}'"}

    project.write(printing(1))
    (project.path / "bin/job").chmod(0o755)
    project.commit({"laggard.toml": config, ".gitignore": "build"})
    project.write(printing(2))
    result = project.laggard("compare")
    slower = dict.fromkeys(["pythonpath[a]", "path[a]", "workspace[a]"], "slower")
    assert result.verdicts() == slower | {"built": "failed"}
    assert "build/built.py from another checkout" in result.finding("built")["note"]


def test_a_function_gets_stored_inputs_at_each_size(project):
    code = (
        "def prepare():\n    def go(ids, text):\n"
        "        assert ids.tolist() == [1, 2, 1, 2, 1] and text[2] == 'a'\n    return go"
    )
    config = entry("f", function="f.py:prepare", inputs="in.npz", rows=5)
    stored = npz(text=np.array(["a", "b"]), ids=np.array([1, 2]), expected=np.zeros(2))
    project.write({"laggard.toml": config, "f.py": code, "in.npz": stored})
    result = project.laggard("run")
    assert result.data["evidence"][0]["alone"][0]["shapes"] == {"text": [5], "ids": [5]}
    assert "samples_per_second" in result.values("f")
