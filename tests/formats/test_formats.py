import copy
import json
from pathlib import Path

import pytest
from support import harnesses
from support.harnesses import DOCUMENTS, TEXTS

from bot.config.values import FORMATS
from bot.errors import FormatError
from bot.formats import text
from bot.formats.any_file import read_anything
from bot.formats.harnesses import read_results, read_session
from bot.formats.quantities import quantity

SHARED = Path(__file__).parents[3] / "shared" / "formats"


def read(document):
    return read_results(json.dumps(document))


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_is_recognised_and_read_in_seconds(name):
    found, session = read_session(TEXTS[name])
    main = session.results[0]
    assert (found, main.metric, main.unit, main.higher_is_better) == (name, "latency", "s", False)
    assert main.value == pytest.approx(0.02)
    assert sorted(main.samples) == pytest.approx(sorted(harnesses.TIMES) if main.samples else [])
    assert read_results(TEXTS[name], name) == session.results


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_logs_and_windows_change_nothing(name, encoding, tmp_path):
    noisy = f'[info] warming up\n{{"level": "debug"}}\n{TEXTS[name]}\n\n'.replace("\n", "\r\n")
    (tmp_path / "file").write_text(noisy, encoding)
    assert read_anything(tmp_path / "file").results == read_results(TEXTS[name])


@pytest.mark.parametrize(
    ("unit", "expected"),
    [
        ("µs", ("latency", "s", 1e-6, False)),
        ("ns/op", ("latency", "s", 1e-9, False)),
        ("Megabytes", ("memory", "B", 1e6, False)),
        ("MiB/s", ("bandwidth", "B/s", 2**20, True)),
        ("ops/ms", ("throughput", "1/s", 1000, True)),
        ("tokens per second", ("tokens_per_second", "1/s", 1, True)),
        ("ms/token", ("s/token", "s/token", 1e-3, False)),
        ("allocs/op", ("allocs/op", "allocs/op", 1, False)),
        ("M", ("M", "M", 1, None)),
    ],
)
def test_a_unit_gives_the_metric_and_its_direction(unit, expected):
    assert quantity(unit) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "path", "complaint"),
    [
        ("pytest-benchmark", ("benchmarks", 0, "stats", "median"), "median of 99"),
        ("hyperfine", ("results", 0, "mean"), "mean of 99"),
        ("google-benchmark", ("benchmarks", 6, "real_time"), "states a median"),
        ("browser-session", ("summary", "total_request_ms_p95"), "p95 of 99"),
        ("browser-session", ("summary", "failed_samples"), "failed_samples is 99"),
        ("browser-session", ("summary", "js_heap_after_max"), "js_heap_after_max"),
        ("browser-session", ("sessions",), "not 99 sessions"),
        ("browser-session", ("samples", 0, "session_start"), "each repeat of each session"),
        ("inference-profile", ("latency", "p50_ms"), "median above its p95"),
    ],
)
def test_a_summary_that_contradicts_its_samples_is_refused(name, path, complaint):
    place = document = copy.deepcopy(DOCUMENTS[name])
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = 99
    with pytest.raises(FormatError, match=complaint):
        read(document)


def test_aggregates_alone_are_a_summary_and_not_samples():
    document = harnesses.google_benchmark()
    (result,) = read(document | {"benchmarks": document["benchmarks"][5:]})
    assert (result.name, result.samples) == ("BM_a", [])
    assert (result.value, result.summary["mean"]) == pytest.approx((0.02, 0.025))


def test_a_list_of_samples_that_was_cut_short_leaves_the_summary():
    document = harnesses.pytest_benchmark()
    document["benchmarks"][0]["stats"]["data"] = [0.05, "and so on"]
    assert [(result.value, result.samples) for result in read(document)] == [(0.02, [])]


def test_failed_entries_stay_failed():
    google = harnesses.google_benchmark()
    google["benchmarks"][1] |= {"error_occurred": True, "error_message": "no device"}
    go = "BenchmarkA-2 10 5 ns/op\nBenchmarkA-2 \t--- FAIL: BenchmarkA-2\nFAIL\tx/y\t0.1s\n"
    csv = "benchmark,value,unit,status\na,1,ms,ok\na,1,ms,failed\n"
    for (result,) in (
        read(google),
        read(harnesses.hyperfine(codes=[0, 0, None, 1, 0])),
        read(harnesses.hyperfine([0, 0, 0]))[:1],
        read_results(go),
        read_results(csv),
        read_results("FAIL\tx/y [build failed]\n", "go-bench"),
    ):
        assert result.value is None
        assert result.failure


def test_a_browser_session_counts_its_failures_and_has_no_peak():
    total, inference, load = read(DOCUMENTS["browser-session"])
    assert (total.failed_samples, total.failure) == (1, "1 of 6 samples failed.")
    assert (total.summary["p95"], inference.value, load.value) == pytest.approx((0.046, 0.01, 0.1))


def test_inference_profiles_come_alone_in_a_list_or_one_a_line():
    both = [harnesses.inference_profile(), harnesses.inference_profile() | {"batch_size": 1}]
    results = read(both)
    assert results == read_results("\n".join(map(json.dumps, both)))
    values = {r.metric: r.value for r in results if r.name == "bert[cuda,batch_size=8]"}
    assert (values["peak_memory"], values["samples_per_second"]) == (512e6, 320)
    assert "tokens_per_second" not in values


def test_go_keeps_packages_apart_and_finds_figures_after_output():
    results = read_results(
        "Unit hits better=higher\n"
        "pkg: a\nBenchmarkX-2 1 5 ns/op 3 MB/s\n"
        "pkg: b\nBenchmarkX-2 \tconnecting\n  100\t7 ns/op\t2 hits\n"
    )
    assert [(r.name, r.metric, r.higher_is_better, r.value) for r in results] == [
        ("BenchmarkX-2 (pkg=a)", "latency", False, pytest.approx(5e-9)),
        ("BenchmarkX-2 (pkg=a)", "bandwidth", True, 3e6),
        ("BenchmarkX-2 (pkg=b)", "latency", False, pytest.approx(7e-9)),
        ("BenchmarkX-2 (pkg=b)", "hits", True, 2),
    ]


def test_a_go_panic_fails_its_package():
    results = read_results("--- FAIL: BenchmarkA\npanic: x\nFAIL\tx/y\t0.3s\n")
    assert [(result.name, result.value) for result in results] == [
        ("BenchmarkA", None),
        ("x/y", None),
    ]


def test_pytest_may_print_its_results():
    printed = f"t.py .   [100%]{TEXTS['pytest-benchmark']}\n1 passed"
    assert read_results(printed) == read_results(TEXTS["pytest-benchmark"])


def test_entries_of_one_name_are_not_mixed():
    entries = [{"name": "a", "unit": "s", "value": value} for value in (1, "2")]
    assert [(result.name, result.value) for result in read(entries)] == [
        ("a #1 of 2", 1),
        ("a #2 of 2", 2),
    ]


@pytest.mark.parametrize(
    ("content", "format", "complaint"),
    [
        (TEXTS["hyperfine"], "pyperf", 'format = "hyperfine"'),
        (TEXTS["hyperfine"][:-20], None, "cut short"),
        ('{"a":' * 100_000, None, "nested too deeply"),
        ('{"benchmarks": []}', "pytest-benchmark", "no pytest-benchmark results"),
        ('[{"name": "a", "unit": "s", "value": -1}]', None, "cannot have been measured"),
        ('[{"name": "a", "unit": "s", "value": NaN}]', None, "cannot have been measured"),
        ('[{"name": "a", "unit": "s", "value": true}]', None, r"\[0\].value"),
        ('[{"name": "a", "unit": "s", "value": 1, "value": 2}]', None, "two values"),
        ("BenchmarkA 10 5 ns/op\nBenchmarkB 10 7", None, "line 2"),
        ("", None, "it is empty"),
        ("words", None, "known format"),
        ("benchmark,value,unit\na,1,ms\nTotal,1,", None, "line 3: it has no unit"),
        ("benchmark,value,unit\na,1,ms\na,1,mss", None, "unknown unit 'mss'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_named(content, format, complaint):
    with pytest.raises(FormatError, match=complaint):
        read_results(content, format)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(text.MOST_BYTES + 1)
    with pytest.raises(FormatError, match="past the limit"):
        text.read_bytes(tmp_path / "huge")


def test_show_prints_names_as_text_and_reads_its_own_output(project):
    entries = [{"name": "[bold]a\x1b[2J", "unit": "ms", "value": 20}]
    project.write({"a.json": json.dumps(entries), "bad.json": "{}"})
    result = project.laggard("show", "a.json")
    assert (result.code, result.values("[bold]a\x1b[2J")) == (0, {"latency": 0.02})
    assert "[bold]a [2J" in result.output
    assert "20.0 ms" in result.output
    project.write({"again.json": json.dumps(result.data)})
    assert project.laggard("show", "again.json") == result
    refused = project.laggard("show", "bad.json")
    assert (refused.code, "Cannot read bad.json" in refused.output) == (2, True)


@pytest.mark.skipif(not SHARED.exists(), reason="needs other tools' real files")
def test_every_real_file_is_read():
    for file in SHARED.glob("*/*"):
        if file.parent.name.startswith((*FORMATS, "armnn")):  # it has samples of others too
            assert read_anything(file), file
    for file, name, metric, value in [
        ("pytest-benchmark/gab-several-units.json", "test_fib_20", "latency", 3.471104e-3),
        ("google-benchmark/google-test1.json", "BM_NotBadTimeUnit", "latency", 0.4),
        ("hyperfine/bencher-two.json", "sleep 0.2", "latency", 0.20866152),
        ("pyperf/pyperf-track-memory.json", "timeit", "peak_memory", 7364608),
        ("go-bench/gab-fiber-duplicates.txt", "/csrf)", "bandwidth", 2678.46e6),
        ("github-action-benchmark-datajs/gab.data.js", "fib(20)", "throughput", 8353),
    ]:
        found = read_anything(SHARED / file).measurements
        first = next(m for m in found if m.benchmark.endswith(name) and m.metric == metric)
        assert first.value == pytest.approx(value)


def test_a_failed_csv_row_needs_no_unit():
    results = read_results("benchmark,value,unit,status\na,4,ms,ok\na,,,error\nb,2,ms,ok\n")
    assert {result.name for result in results if result.failure} == {"a"}
