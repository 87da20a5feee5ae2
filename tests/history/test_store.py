import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.github import LOGIN

from bot import config, git
from bot.errors import LaggardError
from bot.history import segments
from bot.history.store import record_file, timelines
from bot.history.store.branch import DataBranch
from bot.results.evidence import Machine
from bot.results.findings import Verdict
from bot.results.records import Record, StoredCase

MACHINE = Machine("Linux", "cpu", 2, 1, [])
COMMIT = "a" * 40
WRITER = """
import itertools, pathlib, sys
from test_store import DataBranch, git, stored
branch = DataBranch(git.Repo(pathlib.Path.cwd()), pathlib.Path(sys.argv[1]))
for number in itertools.count(int(sys.argv[2])):
    branch.add(stored(f"{number:040x}"))
    print(f"{number:040x}", flush=True)
"""


def stored(commit):
    case = StoredCase(Verdict.UNCHANGED, None, "1", {"latency": 1.0}, {"latency": (0, -0.5, 1)})
    return Record(commit, "laggard.toml", "2027-01-01", MACHINE, {"m": case})


@pytest.fixture
def remote(project, tmp_path):
    project.commit()
    return project.add_remote(tmp_path / "remote.git")


@pytest.fixture
def branch(project, remote, tmp_path):
    return DataBranch(git.Repo(project.path), tmp_path / "data")


def push_by_hand(project, files):
    project.git("fetch", "origin")
    project.git("checkout", "-B", "edit", "origin/laggard-data")
    project.commit(files)
    project.git("push", "origin", "edit:laggard-data")


numbers = st.floats(-0.99, 1e12)
by_metric = st.sampled_from(["latency", "mean", "peak_memory"])
cases = st.builds(
    StoredCase,
    values=st.dictionaries(by_metric, numbers),
    changes=st.dictionaries(by_metric, st.tuples(numbers, numbers, numbers)),
    control_levels=st.dictionaries(by_metric, numbers),
)


@given(st.dictionaries(st.text(), cases, max_size=4))
def test_a_record_is_read_as_it_was_written(cases):
    record = Record(COMMIT, "laggard.toml", "", MACHINE, cases)
    assert record_file.load(record_file.dump(record)).record() == record


def test_sixteen_writers_at_once_lose_nothing(project, remote, tmp_path):
    def write(index):
        DataBranch(git.Repo(project.path), tmp_path / f"w{index}").add(stored(f"{index:040x}"))

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(write, range(16)))
    assert len(remote.records()) == 16


def test_killed_writers_leave_the_branch_whole(project, github, tmp_path):
    project.commit()
    remote = project.add_remote(github.root / "o/r")
    project.git("remote", "set-url", "origin", f"{github.url}/o/r")
    project.git("config", "http.extraheader", LOGIN)
    rng, finished = random.Random(0), []
    for index in range(4):
        writer = subprocess.Popen(
            [sys.executable, "-c", WRITER, tmp_path / f"w{index}", str(index * 1000)],
            cwd=project.path,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        finished.append(writer.stdout.readline().strip())
        time.sleep(rng.uniform(0, 0.3))
        os.killpg(writer.pid, signal.SIGKILL)
        finished += writer.communicate()[0].split()
    assert {record["commit"] for record in remote.records()} >= set(finished)
    remote.git("fsck", "--full")


def test_only_the_records_that_are_read_are_fetched(branch, project, tmp_path):
    commits = [f"{index:02x}" * 20 for index in range(50)]
    branch.add(*map(stored, commits))
    reader = DataBranch(git.Repo(project.path), tmp_path / "reader")
    reader.fetch()
    assert [file.commit for file in reader.read(commits[:2])] == commits[:2]
    held = git.create(tmp_path / "reader", []).run(
        "cat-file", "--batch-all-objects", "--batch-check"
    )
    assert held.count("blob") == 2


@pytest.mark.parametrize(
    "damage", ["{ cut off", "[" * 100_000, '{"format": 1}', "\udcff"], ids=range(4)
)
def test_a_damaged_record_is_skipped_and_kept(branch, project, remote, damage):
    branch.add(stored(COMMIT))
    path = remote.git("ls-tree", "-r", "--name-only", "laggard-data", "runs")
    push_by_hand(project, {path: os.fsencode(damage)})
    branch.add(stored(COMMIT))
    branch.fetch()
    assert [file.record() for file in branch.read([COMMIT])] == [stored(COMMIT)]
    assert branch.notes == [f"Skipped {path} on laggard-data: it is damaged."]


def test_a_repository_with_long_hashes_keeps_a_record_once(tmp_path):
    repo = git.create(tmp_path / "long", [], "sha256")
    branch = DataBranch(repo, tmp_path / "data")
    for commit in "a", "b", "a":
        branch.add(stored(commit * 64))
    assert repo.run("rev-list", "--count", "laggard-data") == "2"


def test_a_newer_format_is_refused(branch, project):
    branch.add(stored(COMMIT))
    push_by_hand(project, {f"runs/aa/aa/{COMMIT}/other.json": '{"format": 3}'})
    branch.fetch()
    with pytest.raises(LaggardError, match="Upgrade Laggard"):
        list(branch.read([COMMIT]))


def test_a_segment_keeps_its_name_from_release_to_release():
    text = '[[benchmark]]\nname = "m"\nmodel = "m.onnx"\ndims = { n = 2 }'
    (case,) = config.expand(config.parse(text, ""))
    machine = Machine("Linux x86_64", "cpu", 2, 1, [])
    assert segments.segment(case, machine, "1.20.0") == "a2fd6b-1e8337"
    assert segments.segment(case, machine, "1.20.0", ["latency", "per_token"]) != "a2fd6b-1e8337"
    built = case.with_settings(setup="npm ci")
    runtimes = "web 1.22.0 in Chromium 1", "web 1.23.0 in Chromium 1", "web 1.23.0 in Chromium 2"
    old, upgraded, in_other = (segments.segment(built, machine, each) for each in runtimes)
    assert old == upgraded != in_other


@pytest.mark.parametrize("seed", range(5))
def test_timelines_give_back_what_detection_reads(seed):
    rng, line = random.Random(seed), [f"{number:040x}" for number in range(30)]

    def made_up():
        metrics = rng.sample(["latency", "mean", "peak_memory"], rng.randrange(4))
        changes = {m: tuple(round(rng.uniform(-0.9, 3), 4) for _ in range(3)) for m in metrics[1:]}
        levels = {m: round(rng.uniform(-2, 2), 4) for m in metrics}
        control = rng.choice([None, *line])
        return StoredCase(Verdict.ADDED, control, "", {}, changes, rng.choice("ab"), levels)

    records = [
        Record(commit, "c", "", MACHINE, {name: made_up() for name in rng.sample("xyz", 2)})
        for commit in sorted(rng.choices(line, k=40))
    ]
    read = (record_file.load(record_file.dump(record)) for record in records)
    found = timelines.timelines(read, line, lambda _, name: name)
    assert [timeline.name for timeline in found] == ["x", "y", "z"]
    for timeline in found:
        own = [(r.commit, r.cases[timeline.name]) for r in records if timeline.name in r.cases]
        for index, segment in enumerate(timeline.segments):
            expected = [(commit, run) for commit, run in own if run.segment == segment.key]
            assert list(timeline.runs(index, line)) == expected
