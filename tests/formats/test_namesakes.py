"""Results that share a name."""

import json

import pytest

from bot.formats.harnesses import read_results
from bot.formats.histories import parse_history
from bot.workloads import registry
from bot.workloads.harness import Harness


def hyperfine(*results, **more):
    entries = [{"command": "sort", "mean": t, "parameters": {"n": p} | more} for p, t in results]
    return json.dumps({"results": entries})


def pytest_benchmark(*results):
    entries = [
        {"name": f"t[n{index}]", "params": {"n": [n]}, "stats": {"mean": time}}
        for index, (n, time) in enumerate(results)
    ]
    return json.dumps({"benchmarks": entries})


def plain(*times):
    return json.dumps([{"name": "a", "unit": "s", "value": time} for time in times])


FORMATS = {"results": "hyperfine", "benchmarks": "pytest-benchmark", "[": "github-action-benchmark"}


@pytest.mark.parametrize(
    ("base", "head", "verdicts"),
    [
        (hyperfine((1, 1), (4, 4)), hyperfine((4, 4), (1, 1)), "unchanged unchanged"),
        (hyperfine((1, 1), (4, 4)), hyperfine((4, 1), (1, 4)), "faster slower"),
        (hyperfine((1, 1), (4, 4)), hyperfine((1, 1), (4, 8), locale="C"), "slower unchanged"),
        (hyperfine((1, 1)), hyperfine((4, 4)), "added removed"),
        (hyperfine((1, 1)), hyperfine((4, 4), (1, 2)), "added slower"),
        (pytest_benchmark((1, 1), (4, 4)), pytest_benchmark((4, 4), (1, 1)), "unchanged unchanged"),
        (plain(1, 4), plain(4, 1), "unchanged unchanged"),
        (plain(3, 3), plain(6, 3), "slower unchanged"),
        (plain(1, 4), plain(4), "added removed removed"),
    ],
    ids=range(9),
)
def test_order_decides_nothing(project, no_processes, monkeypatch, base, head, verdicts):
    monkeypatch.setattr(registry, "KINDS", [Harness])
    format = next(name for sign, name in FORMATS.items() if sign in base)
    settings = f'[[benchmark]]\nname = "b"\ncommand = "cat r"\nformat = "{format}"\n'
    project.commit({"laggard.toml": settings, "r": base})
    project.write({"r": head})
    assert sorted(project.laggard("compare").verdicts().values()) == verdicts.split()


def test_only_a_shared_name_shows_its_parameters():
    names = [
        r.name
        for text in (hyperfine((1, 1)), hyperfine((1, 1), (4, 4)))
        for r in read_results(text)
    ]
    assert names == ["sort", "sort (n=1)", "sort (n=4)"]


def test_a_name_that_google_benchmark_registers_twice_is_two_results():
    entry = {"name": "BM", "run_type": "iteration", "time_unit": "s"}
    entries = [entry | {"family_index": i, "real_time": t} for i, t in enumerate((4, 1))]
    found = {r.name: r.value for r in read_results(json.dumps({"benchmarks": entries}))}
    assert found == {"BM #1 of 2": 1, "BM #2 of 2": 4}


def test_a_data_js_keeps_two_benchmarks_of_one_name_apart():
    uploads = [
        {"commit": {"id": str(date)}, "date": date, "benches": json.loads(plain(*times))}
        for date, times in enumerate([(10, 3), (3, 10), (20, 3)])
    ]
    rows, _ = parse_history(json.dumps({"entries": {"suite": uploads}}))
    assert [row.value for row in rows if row.benchmark == "a #2 of 2"] == [10, 10, 20]
