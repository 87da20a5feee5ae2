import subprocess
import sys

import pytest
from support.harnesses import data_js

from bot.errors import FormatError
from bot.formats.histories import read_history
from bot.formats.histories.dates import read_dates
from bot.results.metrics import METRICS

HEADER = "commit,benchmark,value,unit\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "file").write_text(content)
        rows, notes = read_history(tmp_path / "file")
        return [(r.commit, r.benchmark, r.metric, pytest.approx(r.value)) for r in rows], notes

    return read


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "a,m,1234.5,ms\nb,m,2,s",
        "\ufeffsep=;\r\nCommit;Benchmark;Value;Unit\r\na;m;1.234,5;ms\r\n;;;\r\nb;m;2;s\r\n",
        'Nightly results\n\n"unit"\t"value"\t"Name"\tSHA\nms\t1,234.5\tm\ta\nS\t2\tm\tb\n',
        HEADER + '# moved\na, m, "1\u00a0234,5", ms,\n' + HEADER + "b,m,2e6,\u00b5s\n",
        "date,commit,benchmark,value,unit\n2025-02-01,b,m,2,s\n2025-01-01,a,m,1.2345,s\n",
        "date," + HEADER + "2/13/2025 9:00,b,m,2,s.\n2/1/2025 9:00,a,m,1.2345,s\n```",
    ],
)
def test_a_csv_as_people_save_it_gives_the_same_rows(read, content):
    assert read(content) == ([("a", "m", "latency", 1.2345), ("b", "m", "latency", 2)], [])


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (HEADER + 'a,m,"1,234",ms', "line 2: 1,234 could be 1.234 or 1234"),
        (HEADER + "a,m,1,5,ms", "line 2 has 5 cells"),
        (HEADER + "a,m,1,ms\nb,m,fast,ms", "line 3: cannot read the value 'fast'"),
        (HEADER + 'a,"m,1,ms\nb,m,1,ms', "Check its quotes"),
        (HEADER + ",m,1,ms", "line 2 has no commit"),
        (HEADER + "1.23E+39,m,1,ms", "spreadsheet"),
        (HEADER + "a,m,1,parsecs", "whether more is better"),
        (HEADER + "a,m,1,ms\nb,m,1,MB", "changes from s to B"),
        ("metric," + HEADER + "p99,a,m,1,MB", "p99 cannot be in 'MB'"),
        ("commit,benchmark,value\na,m,1", "no column named unit"),
        ("benchmark,value,unit\nm,1,ms", "not a history"),
        (HEADER, "no rows"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(read, content, complaint):
    with pytest.raises(FormatError, match=complaint):
        read(content)


def test_dates_that_read_two_ways_are_ignored(read):
    rows, (note,) = read("date," + HEADER + "2/1/2025,a,m,1,s\n1/2/2025,b,m,1,s")
    assert ([row[0] for row in rows], "dates are unclear" in note) == (["a", "b"], True)


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["1/2/2025 9:00 PM", "13/2/2025 9:00 AM"], "2025-02-01T21:00"),
        (["1/2/2025", "2/13/2025"], "2025-01-02T00:00"),
        (["01.02.2025"], "2025-02-01T00:00"),
        (["2025/02/01", "1 February 2025"], "2025-02-01T00:00"),
        (["Sat Feb 1 10:20:30 2025 +0100"], "2025-02-01T09:20"),
        (["Sat Feb 01 2025 10:20:30 GMT+0100"], "2025-02-01T09:20"),
        (["13/2/2025", "2/13/2025"], None),
        (["01-02-2025"], None),
        (["13/02/25"], None),
        (["Feb 2025"], None),
        (["7"], None),
        (["1 Feb 2025 10:20 CST"], None),
    ],
)
def test_a_date_is_never_guessed(cells, first):
    dates = read_dates(cells)
    assert (dates and dates[0][:16]) == first


def test_failed_results_are_gaps(read):
    rows, notes = read(HEADER + "a,m,1,s\nb,m,0,s\nc,m,,s\nd,m,NaN,s\ne,m,-1,s\n")
    assert rows == [("a", "m", "latency", 1)]
    assert "m at b, m at c, m at d, m at e" in notes[0]


def test_each_metric_carries_the_direction(read):
    rows, _ = read(
        data_js(
            ("one", "a", "cargo", "fib", 250, "ns/iter"),
            ("two", "b", "pytest", "fib", 40, "iter/sec"),
            ("one", "c", "customBiggerIsBetter", "free", 150, "Megabytes"),
            ("one", "d", "customSmallerIsBetter", "errors", 3, "errors/s"),
        )
    )
    assert rows == [
        ("a", "one: fib", "latency", 250e-9),
        ("b", "two: fib", "throughput", 40),
        ("c", "free", "score", 150e6),
        ("d", "errors", "cost", 3),
    ]
    assert [METRICS[row[2]].higher_is_better for row in rows] == [False, True, True, False]


def test_series_that_share_a_metric_are_kept_apart(read):
    rows, _ = read("metric," + HEADER + "latency,a,m,1,s\ncpu,a,m,2,s\np99,a,m,3,s\n")
    assert [row[1:3] for row in rows] == [("m", "latency"), ("m (cpu)", "latency"), ("m", "p99")]


def test_a_csv_needs_no_heavy_import(tmp_path):
    (tmp_path / "file").write_text("date," + HEADER + "2025-02-01,a,m,1,ms")
    code = (
        "import pathlib, sys, bot.formats.histories as h; h.read_history(pathlib.Path('file'));"
        "print({'dateutil', 'numpy', 'pydantic', 'rich'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path) == b"set()\n"
