"""Damaged files give a result or a clear error. LAGGARD_FUZZ_ROUNDS makes the search longer."""

import contextlib
import io
import json
import math
import os
import random
from dataclasses import replace

import pytest
from rich.console import Console
from support import harnesses
from support.reports import compared

from bot.errors import UsageError
from bot.formats import report_file
from bot.formats.any_file import read_anything
from bot.merge.files import merge
from bot.publish.markdown import summary
from bot.publish.terminal import other_tools, tables
from bot.results.evidence import Evidence
from bot.results.matrix import Job
from bot.results.report import Report

ROUNDS = int(os.environ.get("LAGGARD_FUZZ_ROUNDS", "40"))
ODD = [None, True, 0, -1, 1e308, 1e-320, 10**400, math.nan, math.inf, "", "x\ud800", [], {}, [[0]]]
BYTES = [b"", b"\0", b"\xff", b'"', b"\n", b",", b";", b"-", b"e999", b"{", b" ", b"9" * 5000]


def report(runner):
    return compared({"m": 0.3}, Job(1, 1, runner))


def alone(seed):
    runs = compared({"m": 0.0}, seed=seed).evidence[0].head_runs[:1]
    return replace(compared({}), base=None, evidence=[Evidence("m", alone=runs)])


FILES = harnesses.TEXTS | {
    "data.js": harnesses.data_js(("s", "a", "go", "m", 5, "ns/op"), ("s", "b", "go", "m", 6, "ms")),
    "history": "date;commit;benchmark;value;unit\n2025-01-01;a;m;1,5;ms\n1735776000;b;m;2;ms\n",
    "report": report_file.dump(report("cpu")).decode(),
    "run": report_file.dump(alone(0)).decode(),
}
PARTNERS = {"report": report_file.dump(report("gpu")), "run": report_file.dump(alone(1))}


def with_odd_value(rng, node):
    if not (isinstance(node, dict | list) and node) or rng.random() < 0.05:
        return rng.choice(ODD)
    key = rng.choice([*node] if isinstance(node, dict) else range(len(node)))
    if rng.random() < 0.1:
        del node[key]
    else:
        node[key] = with_odd_value(rng, node[key])
    return node


def damaged(rng, content):
    prefix, sign, rest = content.rpartition("DATA = ")
    if rest[0] in "[{" and rng.random() < 0.8:
        return (prefix + sign + json.dumps(with_odd_value(rng, json.loads(rest)))).encode()
    data = content.encode()
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        data = data[:start] + rng.choice(BYTES) + data[start + rng.choice((0, 1, 9, 999)) :]
    return data


def present(result):
    report_file.dump(result)
    if isinstance(result, Report):
        summary.render(result, summary.COMMENT_BYTES)
    drawn = tables.report(result) if isinstance(result, Report) else other_tools.table(result)
    Console(file=io.StringIO()).print(drawn)
    assert all(math.isfinite(measured.value) for measured in result.measurements)


@pytest.mark.parametrize("name", FILES)
def test_damage_never_gives_a_traceback(name, tmp_path):
    rng, file, partner = random.Random(name), tmp_path / "damaged", tmp_path / "partner"
    partner.write_bytes(PARTNERS.get(name, FILES[name].encode()))
    for _ in range(ROUNDS):
        file.write_bytes(damaged(rng, FILES[name]))
        with contextlib.suppress(UsageError):
            present(read_anything(file))
            present(merge([file, partner]))


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"notes":[]', '"notes":' + "[" * 10**6, "recursion limit"),
        ('"threshold":0.03', '"threshold":NaN', "finite"),
        ('"cpus":2', '"cpus":' + "9" * 400, "machine.cpus"),
        ('"shards":1', '"shards":999999999', "at most 1,000"),
        ('"format":1', '"format":3', "Upgrade Laggard"),
    ],
    ids=["nesting", "nan", "huge", "shards", "format"],
)
def test_a_hostile_report_is_refused(old, new, complaint, tmp_path):
    (tmp_path / "file").write_text(FILES["report"].replace(old, new))
    with pytest.raises(UsageError, match=complaint):
        report_file.load(tmp_path / "file")
