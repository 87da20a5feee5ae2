import hashlib
import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
import simulation
from support import harnesses, models
from support.project import CONFIG
from support.reports import MACHINE, compared

from bot import config
from bot.errors import UsageError
from bot.formats import report_file
from bot.formats.any_file import read_anything
from bot.merge import false_alarms
from bot.merge.files import merge
from bot.publish.markdown import summary
from bot.results.findings import Verdict
from bot.results.matrix import Job
from bot.results.report import Report
from bot.stats import sequential


@pytest.fixture
def saved(tmp_path):
    numbers = itertools.count()

    def save(*contents):
        files = [tmp_path / f"{next(numbers)}.json" for _ in contents]
        for file, content in zip(files, contents, strict=True):
            is_report = isinstance(content, Report)
            file.write_bytes(
                report_file.dump(content) if is_report else json.dumps(content).encode()
            )
        return files

    return save


def each_shard(project, count, *command):
    for shard in range(1, count + 1):
        result = project.laggard(*command, "--shard", f"{shard}/{count}")
        project.write({f"../reports/{shard}/report.json": json.dumps(result.data)})


def test_shards_merge_into_the_whole_comparison(project):
    second = CONFIG.replace('"m"', '"n"').replace("m.onnx", "n.onnx")
    files = {"laggard.toml": CONFIG + second, "m.onnx": models.dense(), "n.onnx": models.dense()}
    project.commit(files)
    project.commit({"m.onnx": models.slow()})
    each_shard(project, 3, "compare", "HEAD~1", "HEAD")
    whole = project.laggard("merge", "../reports")
    assert whole.code == 1
    assert (whole.finding("m")["confirmed"], whole.finding("n")["verdict"]) == (True, "unchanged")
    project.write({"../whole.json": json.dumps(whole.data)})
    assert project.laggard("show", "../whole.json").output == whole.output
    short = project.laggard("merge", "../reports/1", "../reports/2")
    assert (short.code, short.data["missing"]) == (3, ["shard 3/3"])


def test_a_merged_recording_stores_each_shard(project, tmp_path):
    project.commit({"laggard.toml": CONFIG, "m.onnx": models.dense()})
    each_shard(project, 2, "record")
    project.write({"../whole.json": json.dumps(project.laggard("merge", "../reports").data)})
    remote = project.add_remote(tmp_path / "remote.git")
    assert project.laggard("publish", "../whole.json").code == 0
    assert [name for record in remote.records() for name in record["cases"]] == ["m"]


def test_runs_pool_from_their_samples(project, saved):
    project.commit({"laggard.toml": CONFIG, "m.onnx": models.dense()})
    one, two = (project.laggard("run", "--csv", "../run.csv").data for _ in range(2))
    assert read_anything(project.path / "../run.csv").results[0].value == pytest.approx(
        two["measurements"][0]["value"],
        rel=1e-5,  # the file has six digits
    )
    pooled = merge(saved(one, two))
    runs = [run for report in (one, two) for run in report["evidence"][0]["alone"]]
    values = {m.metric: m.value for m in pooled.measurements}
    assert len(pooled.evidence[0].alone) == len(runs)
    assert values["load_time"] == pytest.approx(np.median([run["load_time"] for run in runs]))
    for change, complaint in [
        ({"machine": two["machine"] | {"cpus": 999}}, "machine.cpus is"),
        ({"job": two["job"] | {"settings": {"m": {"threads": "4"}}}}, "settings.m.threads is"),
        ({"measurements": [two["measurements"][0] | {"value": 9.0}]}, "but its samples give"),
        (one | {"notes": ["a copy"]}, "the same run"),
    ]:
        with pytest.raises(UsageError, match=complaint):
            merge(saved(one, two | change))


@pytest.mark.parametrize("count", [1, 3, 7, 40])
def test_each_case_is_in_one_shard_and_the_shards_are_even(count):
    cases = config.expand(config.parse(CONFIG + f"dims = {{ batch = {[*range(1, 31)]} }}", "file"))
    hands = [config.assign(cases, (), Job(n, count))[0] for n in range(1, count + 1)]
    assert sorted(c.name for hand in hands for c in hand) == sorted(c.name for c in cases)
    assert max(map(len, hands)) - min(map(len, hands)) <= 1
    assert config.assign(cases[::-1], (), Job(1, count))[0] == hands[0][::-1]


def test_the_models_of_a_folder_are_spread_over_the_shards(project):
    folder = {f"zoo/{number}.onnx": models.dense(number, layers=1) for number in range(6)}
    project.commit(folder | {"laggard.toml": CONFIG.replace("m.onnx", "zoo")})
    project.commit({"zoo/5.onnx": None})
    each_shard(project, 2, "compare", "HEAD~1", "HEAD")
    shards = [report_file.load(file) for file in project.path.parent.glob("reports/*/*")]
    assert all(shard.names for shard in shards)
    assert sum(len(shard.names) for shard in shards) == 6
    whole = merge([project.path.parent / "reports"])
    assert (len(whole.names), len(whole.with_verdict(Verdict.REMOVED))) == (6, 1)


@pytest.mark.parametrize("written", [("0/2",), ("3/2",), ("2",), ("1/9999",), ("", "x", "a,b")])
def test_a_wrong_job_is_refused(written):
    with pytest.raises(UsageError):
        Job.parse(*written)


def test_kinds_of_runner_keep_their_own_rows_in_any_order(saved):
    kinds = ("arm", "cpu", "gpu")
    files = saved(
        compared({"m": 0.0}, Job(1, 1, "cpu", kinds)),
        replace(compared({"m": 0.3}, Job(1, 2, "gpu", kinds)), trends={"m": [0.0]}),
    )
    whole = merge(files)
    assert report_file.dump(whole) == report_file.dump(merge(files[::-1]))
    assert {finding.benchmark for finding in whole.alerts} == {*whole.trends} == {"m (on gpu)"}
    assert (whole.missing, whole.exit_code) == (["shard 2/2 (on gpu)", "runner arm"], 3)
    assert {part.sha256 for part in whole.sources} == {
        hashlib.sha256(file.read_bytes()).hexdigest() for file in files
    }
    assert "--only m`" in summary.render(whole, summary.COMMENT_BYTES)


def test_unnamed_kinds_are_named_by_their_hardware(saved):
    gpu = replace(compared({"m": 0.0}), machine=replace(MACHINE, gpus=["H100"]))
    whole = merge(saved(compared({"m": 0.0}), gpu))
    assert [case.benchmark for case in whole.evidence] == ["m (on H100)", "m (on Xeon)"]


def test_a_commit_that_several_shards_blame_is_one_culprit(saved):
    shards = [compared({name: 0.3}, Job(n, 2)) for n, name in enumerate("mn", 1)]
    (culprit,) = merge(saved(*(replace(shard, culprits=[shard]) for shard in shards))).culprits
    assert {finding.benchmark for finding in culprit.alerts} == {"m", "n"}


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"head": "c" * 40}, "head is"),
        ({"base": "c" * 40}, "base is"),
        ({"config": "other.toml"}, "config is"),
        ({"job": Job(2, 3)}, "job.shards is"),
        ({"job": Job(2, 2, plan="other")}, "job.plan is"),
        ({"job": Job(1, 2)}, "both shard 1/2"),
        ({"evidence": compared({"m": 0.0}).evidence}, "both measured m"),
    ],
)
def test_unlike_shards_are_refused_by_the_field(saved, change, complaint):
    other = replace(compared({"n": 0.0}, Job(2, 2)), **change)
    with pytest.raises(UsageError, match=complaint):
        merge(saved(compared({"m": 0.0}, Job(1, 2)), other))


def test_a_source_counts_once(saved):
    files = saved(compared({"m": 0.0}))
    with pytest.raises(UsageError, match="same source twice"):
        merge(files * 2)
    with pytest.raises(UsageError, match="files that it came from"):
        merge(saved(merge(files)))


@pytest.mark.parametrize("runners_are_named", [True, False])
def test_the_false_alarm_rate_holds_for_the_whole(monkeypatch, runners_are_named):
    """At a rate high enough to be seen in a few requests, with noise that causes many reruns."""
    monkeypatch.setattr(sequential, "FALSE_ALARM", 0.2)
    monkeypatch.setattr(false_alarms, "FALSE_ALARM", 0.2)
    monkeypatch.setattr(sequential, "DEFAULT_BUDGET", 0.0)
    monkeypatch.setattr(sequential, "DEFAULT_BUDGET_PAIRS", 10)
    noise, kinds, seeds = (
        simulation.Noise(process=0.2),
        tuple(map(str, range(16))),
        itertools.count(),
    )
    apart = merged = 0
    for _ in range(25):
        jobs = [Job(1, 1, kind, kinds if runners_are_named else ()) for kind in kinds]
        reports = [compared({"m": 0.0}, job, next(seeds), noise) for job in jobs]
        apart += any(report.alerts for report in reports)
        merged += any(report.alerts for report in false_alarms.share_false_alarms(reports))
    assert merged <= 0.2 * 25
    assert apart == merged if runners_are_named else apart > 0.2 * 25


def test_a_clear_slowdown_survives_many_unnamed_jobs():
    reports = [compared({"m": 0.3}, seed=seed) for seed in range(10)]
    assert all(r.with_verdict(Verdict.SLOWER) for r in false_alarms.share_false_alarms(reports))


def test_browser_sessions_pool_from_their_samples(saved):
    times = [(30, 10, None, 20, 15, 50), (1, 2, 3, None, None, 4)]
    files = saved(*map(harnesses.browser_session, "ab", times))
    pool, good = merge(files), [t / 1e3 for session in times for t in session if t]
    assert pool == merge(files[::-1])
    total = pool.results[0]
    assert (total.failed_samples, len(pool.sources), pool.exit_code) == (3, 2, 0)
    assert [total.value, total.summary["p95"]] == pytest.approx(np.percentile(good, [50, 95]))


@pytest.mark.parametrize(
    ("other", "complaint"),
    [
        (harnesses.browser_session("b", agent="Safari"), "environment.user_agent is"),
        (harnesses.browser_session("b", (1, 2)), "repeats_per_session is"),
        (harnesses.browser_session("b") | {"runtime_info": {}}, "runtime_info.threads is"),
        (harnesses.browser_session("a", (1, 2, 3, 4, 5, 6)), "the same run"),
        (harnesses.browser_session("b") | {"sessions": 3}, "not 3 sessions"),
        (harnesses.hyperfine(), "format is"),
    ],
)
def test_unlike_sessions_are_refused_by_the_field(saved, other, complaint):
    with pytest.raises(UsageError, match=complaint):
        merge(saved(harnesses.browser_session("a"), other))


def test_an_entry_that_failed_in_one_session_stays_failed(saved):
    pool = merge(saved(harnesses.hyperfine(), harnesses.hyperfine([1.0, 2.0], [0, 1])))
    assert (pool.measurements, pool.exit_code, pool.results[0].failed_samples) == ([], 3, 1)
