"""Commands that report their own results. These report set values, so no test times anything."""

import json
import sys

import pytest
from support.project import entry

from bot.errors import BenchmarkError
from bot.formats.harnesses import read_results
from bot.results.evidence import Pair, Run
from bot.stats import metric_values
from bot.workloads import harness_metrics

CUSTOM = "github-action-benchmark"


def results(**values):
    named = [(name, *value.split()) for name, value in values.items()]
    return json.dumps([{"name": n, "value": float(v), "unit": u} for n, v, u in named])


def verdicts(result):
    found = [f for f in result.data["findings"] if f["gated"]]
    return {f["benchmark"]: (f["metric"], f["verdict"]) for f in found}


def test_each_result_gets_a_verdict_from_shared_alternating_runs(project, tmp_path):
    command = f"cat side >> {tmp_path}/order; echo noise; cat out.json"
    before = results(a="10 ms", b="10 ms", rate="100 ops/s", same="1 s", gone="1 s", steady="1 Hz")
    files = {"laggard.toml": entry("h", command=command, format=CUSTOM)}
    project.commit(files | {"out.json": before, "side": "b"})
    after = results(
        a="20000 us", b="30 ms", rate="400 ops/s", same="1000 ms", new="1 s", steady="1 Hz"
    )
    project.write({"out.json": after, "side": "h"})
    result = project.laggard("compare")
    assert verdicts(result) == {
        "h[a]": ("latency", "slower"),
        "h[b]": ("latency", "slower"),
        "h[rate]": ("throughput", "faster"),
        "h[same]": ("latency", "unchanged"),
        "h[steady]": ("throughput", "unchanged"),
        "h[gone]": ("latency", "removed"),
        "h[new]": ("latency", "added"),
    }
    assert (result.code, result.finding("h[a]")["change"]) == (1, pytest.approx(1))
    # Four pairs to screen, six fresh ones to confirm, and the new result's four runs.
    assert (tmp_path / "order").read_text() == "hbbh" * 5 + "hhhh"
    assert "h[steady] throughput" in result.output
    picked = project.laggard("compare", "--only", "h[same]", "--only", "h[typo]")
    assert picked.verdicts() == {"h[same]": "unchanged", "h[typo]": "failed"}


def test_a_failed_suite_is_a_row_and_its_results_go_on(project):
    config = entry("h", command="sh suite.sh", format=CUSTOM, results="build/out.json")
    write = "echo '{}' > build/out.json"
    project.commit({"laggard.toml": config, "suite.sh": write.format(results(a="1 s", b="1 s"))})
    project.write({"suite.sh": write.format(results(a="3 s")) + "; exit 1"})
    result = project.laggard("compare")
    assert verdicts(result) == {"h": ("latency", "failed"), "h[a]": ("latency", "slower")}


def test_what_a_failed_base_did_not_reach_is_not_new(project):
    config = entry("h", command="sh suite.sh", format=CUSTOM)
    project.commit({"laggard.toml": config, "suite.sh": f"echo '{results(a='1 s')}'; exit 2"})
    project.write({"suite.sh": f"echo '{results(a='1 s', b='9 s')}'"})
    result = project.laggard("compare")
    assert result.verdicts() == {"h[a]": "unchanged", "h[b]": "failed"}
    assert result.finding("h[b]")["note"].startswith("On base: The command failed")


def test_faults_name_their_cause_and_quote_no_output(project):
    failed = "benchmark,value,unit,status\nbad,,ms,hunter2\ngood,1,ms,ok"
    faults = {
        "stale": ({"command": "true", "results": "old.json"}, "Cannot read"),
        "garbled": ({"command": "cat garbled.json"}, "The log says why"),
        "unsure[a]": ({"command": "cat percent.json"}, "Set better"),
        "gated": ({"command": "cat time.json", "limits": {"p99": "1 s"}}, "cannot be measured"),
        "entry[bad]": ({"command": "cat failed.csv", "format": "csv"}, "reports it as failed"),
    }
    config = "".join(
        entry(name.partition("[")[0], **{"format": CUSTOM} | keys)
        for name, (keys, _) in faults.items()
    )
    files = dict.fromkeys(["old.json", "time.json"], results(a="1 s"))
    files["garbled.json"] = '[{"name": hunter2'
    files["percent.json"] = results(a="5 Percent")
    project.commit(files | {"laggard.toml": config, "failed.csv": failed})
    result = project.laggard("run")
    notes = {finding["benchmark"]: finding["note"] for finding in result.data["findings"]}
    assert notes.keys() == faults.keys()
    assert [name for name, (_, cause) in faults.items() if cause not in notes[name]] == []
    assert result.values("entry[good]")["latency"] == 0.001
    assert "hunter2" not in json.dumps(result.data)


def test_output_is_kept_whole_and_within_a_limit(project):
    reopens = f"echo before; echo '{results(a='1 s')}' > /dev/stdout; echo after"
    flood = "truncate -s 260000000 /dev/stdout; while test -s /dev/stdout; do sleep 0.1; done"
    config = entry("reopens", command=reopens, format=CUSTOM)
    config += entry("floods", command=f"{flood}; sleep 60", format=CUSTOM)
    config += entry("plain", command=f"test -e ran || {{ {flood}; }}; touch ran", budget="1 ms")
    project.write({"laggard.toml": config})
    result = project.laggard("run")
    assert result.verdicts() == {"floods": "failed"}
    assert "printed over 256,000,000 bytes" in result.finding("floods")["note"]
    assert result.values("reopens[a]")["latency"] == 1


def test_units_that_differ_between_the_sides_are_not_divided(project):
    config = entry("h", command="cat out.json", format=CUSTOM, better="lower")
    project.commit({"laggard.toml": config, "out.json": results(a="5 apples")})
    project.write({"out.json": results(a="5 pears")})
    assert "Its unit is not the head's" in project.laggard("compare").finding("h[a]")["note"]


def test_a_harness_can_be_calibrated(project):
    script = f"import random; print({results(a='1 s')!r}.replace('1.0', str(1 + random.random())))"
    command = f"{sys.executable} -S noisy.py"
    config = entry("h", command=command, format=CUSTOM, budget="0.1 s")
    project.write({"laggard.toml": config, "noisy.py": script})
    (noise,) = project.laggard("calibrate").data["noise"]
    assert noise["benchmark"] == "h[a]"
    assert noise["spread"] > 0


@pytest.mark.parametrize(
    ("value", "better", "expected"),
    [
        ("2 ms", "higher", {"latency": 0.002}),
        ("2 MB/s", None, {"bandwidth": 2e6}),
        ("2 errors/s", "lower", {"cost": 2}),
        ("2 Percent", "higher", {"score": 2}),
    ],
)
def test_the_direction_comes_from_the_unit_or_from_better(value, better, expected):
    found = harness_metrics.values(read_results(results(a=value)), better)
    assert dict([next(iter(found.items()))]) == expected


def test_a_negative_result_is_refused():
    with pytest.raises(BenchmarkError, match="negative"):
        harness_metrics.values(read_results(results(a="-2 Percent")), "lower")


def test_allocations_may_be_zero():
    def run(count):
        text = f"BenchmarkX-2 100 5 ns/op 0 B/op {count} allocs/op"
        return Run([], [], reported=harness_metrics.values(read_results(text), None))

    assert metric_values.log_change(Pair(run(0), run(0), 1), "allocations") == 0
    assert metric_values.log_change(Pair(run(0), run(3), 1), "allocations") > 1
