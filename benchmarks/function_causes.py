"""Plants slowdowns in copies of real libraries, and counts how often the planted line is named.

python benchmarks/function_causes.py [--seed 4] [--only LIBRARY]

A seed draws each plant's function from those that the work calls, its kind and its size.
"""

import argparse
import ast
import importlib.util
import json
import random
import shutil
import subprocess
import sys
import tempfile
import textwrap
import timeit
from pathlib import Path

from function_plants import KINDS, WORK

SMALLEST, LARGEST, PLANTS_A_LIBRARY, MOST_CALLS = 0.15, 0.6, 2, 300
CONFIG = '[[benchmark]]\nname = "f"\nfunction = "bench.py:prepare"\nthreads = 1\nbudget = "10 s"\n'
BENCH = """import os, sys
sys.path.insert(0, os.path.join(os.path.dirname(os.path.abspath(__file__)), "lib"))
sys.modules.pop("{0}", None)
import {0}
def prepare():
{1}
    return call
"""
SURVEY = """import bench, cProfile, json, pstats, timeit
call = bench.prepare()
seconds = min(timeit.repeat(call, number=1, repeat=50))
(profile := cProfile.Profile()).runcall(call)
calls = [(*place, own[1]) for place, own in pstats.Stats(profile).stats.items()]
print(json.dumps([seconds, sorted(calls)]))
"""


def project(folder, library):
    origin = Path(importlib.util.find_spec(library).origin)
    (folder / "lib").mkdir()
    if origin.name == "__init__.py":
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(origin.parent, folder / "lib" / library, ignore=ignored)
    else:
        shutil.copy(origin, folder / "lib")
    (folder / "bench.py").write_text(BENCH.format(library, textwrap.indent(WORK[library], "    ")))
    (folder / "laggard.toml").write_text(CONFIG)
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    for command in ["init", "-b", "main"], ["add", "-A"], ["commit", "-m", "base"]:
        subprocess.run(["git", *identity, *command], cwd=folder, check=True, capture_output=True)


def site(folder, rng):
    """A function that the work calls, and the seconds of the work for each call of it."""
    survey = subprocess.check_output([sys.executable, "-B", "-c", SURVEY], cwd=folder)
    seconds, called = json.loads(survey)
    rng.shuffle(called)
    for file, line, name, calls in called:
        if file.startswith(f"{folder}/lib/") and calls <= MOST_CALLS:
            source = Path(file).read_text()
            for node in ast.walk(ast.parse(source)):
                if isinstance(node, ast.FunctionDef) and node.name == name:
                    first = min(each.lineno for each in [node, *node.decorator_list])
                    # cProfile counts each step of a generator as a call.
                    is_plain = "yield" not in ast.get_source_segment(source, node)
                    if first == line and is_plain and node.body[0].lineno > node.lineno:
                        return Path(file), node, seconds / calls
    raise LookupError("The work calls no function of the library.")


def sized(template, seconds):
    size = 1
    while min(timeit.repeat(template.format(n=size), number=3, repeat=5)) / 3 < seconds:
        size += size // 4 + 1
    return template.format(n=size)


def trial(folder, library, kind, rng):
    """Whether it was confirmed, whether a line was named, and whether that was the planted one."""
    project(folder, library)
    file, function, seconds = site(folder, rng)
    planted = sized(KINDS[kind], seconds * rng.uniform(SMALLEST, LARGEST)).splitlines()
    lines, first = file.read_text().split("\n"), function.body[0]
    start = min(each.lineno for each in [first, *getattr(first, "decorator_list", [])])
    if ast.get_docstring(function):
        start = first.end_lineno + 1
    lines[start - 1 : start - 1] = [" " * first.col_offset + line for line in planted]
    file.write_text("\n".join(lines))
    command = [Path(sys.executable).with_name("laggard"), "compare", "--json", "report.json"]
    subprocess.run(command, cwd=folder, capture_output=True)
    findings = json.loads((folder / "report.json").read_text())["findings"]
    finding = next((each for each in findings if each["code"]), findings[0])
    line = finding["code"] and finding["code"]["line"]
    is_right = bool(line) and folder / line["file"] == file
    is_right = is_right and start <= line["number"] < start + len(planted)
    print(
        f"{'right' if is_right else 'WRONG' if line else 'NONE'} {library}, {kind} in",
        f"{function.name}, {finding['change'] or 0:+.0%}: {finding['why'] or finding['note']}",
        flush=True,
    )
    return bool(finding["code"]), bool(line), is_right


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=4)
    parser.add_argument("--only", default="")
    options, results = parser.parse_args(), []
    libraries = list(WORK) * PLANTS_A_LIBRARY
    kinds = random.Random(options.seed).sample(list(KINDS) * PLANTS_A_LIBRARY, len(libraries))
    for index, (library, kind) in enumerate(zip(libraries, kinds, strict=True)):
        if options.only in library:
            with tempfile.TemporaryDirectory() as folder:
                rng = random.Random(f"{options.seed} {index}")
                results.append(trial(Path(folder).resolve(), library, kind, rng))
    profiled, named, right = map(sum, zip(*results, strict=True))
    print(
        f"Of {len(results)}: {profiled} profiled, {right} named rightly, {named - right} wrongly."
    )


if __name__ == "__main__":
    main()
