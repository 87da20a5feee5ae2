import os
import subprocess
import sys

import pytest
from support.project import ROOT

pytestmark = pytest.mark.system


def test_the_action_under_act_with_no_internet(tmp_path):
    wheels = tmp_path / "wheels"
    pins = ROOT / "config/requirements.txt"
    download = [
        sys.executable,
        "-m",
        "pip",
        "download",
        "-q",
        "--no-deps",
        "-r",
        pins,
        "-d",
        wheels,
    ]
    subprocess.run(download, check=True)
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
