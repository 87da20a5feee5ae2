import os
import subprocess
import sys
import zipfile

import pytest
from support.project import ROOT

pytestmark = pytest.mark.system


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    folder, pins = tmp_path_factory.mktemp("wheels"), ROOT / "config/requirements.txt"
    pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps"]
    subprocess.run([*pip, "-r", pins, "-d", folder], check=True)
    return folder


def test_what_a_job_left_in_the_cache_never_runs(tmp_path, wheels):
    def install(name, source):
        env = os.environ | {"RUNNER_TOOL_CACHE": str(tmp_path), "LAGGARD_WHEELS": str(source)}
        script = [sys.executable, "-I", "-S", ROOT / ".github/scripts/install.py"]
        subprocess.run([*script, tmp_path / name], env=env, check=True)
        subprocess.run(
            [tmp_path / name / "bin/python", "-Ic", "import bot.commands.action.publish"],
            check=True,
        )
        assert not list((tmp_path / name).rglob("planted*"))

    install("first", wheels)
    with zipfile.ZipFile(next(tmp_path.glob("laggard/*/tomli*")), "a") as wheel:
        wheel.writestr("planted.pth", "import sys; sys.exit(9)")
    install("second", wheels)
    install("third", tmp_path / "no such folder")  # the cache is whole again


def test_the_action_under_act_with_no_internet(tmp_path, wheels):
    # act opens a socket towards a public address to learn its own, and no option stops that.
    isolated = [
        "unshare",
        "--map-root-user",
        "--net",
        "sh",
        "-c",
        'ip link set lo up && exec "$@"',
        "-",
    ]
    story = [sys.executable, ROOT / "tests/system/act_story.py", tmp_path, wheels]
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests"), "PATH": path}
    assert subprocess.run([*isolated, *story], env=environment).returncode == 0
