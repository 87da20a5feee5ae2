"""Lines up two model files, which need no repository."""

from collections.abc import Sequence
from pathlib import Path

from bot import git
from bot.build.builder import Builder, subject_of_file
from bot.build.checkouts import WorkingTree
from bot.build.target import provably_same
from bot.compare.plan import Lineup
from bot.config import Case
from bot.process.sampler import blaming
from bot.workloads.parts import parts
from bot.workloads.testbed import Match


def line_up_files(cases: Sequence[Case], base: Path, head: Path) -> Lineup:
    """Paths in the config start at the current folder."""
    lineup, here = Lineup(cases), Path.cwd()
    builder = Builder(WorkingTree(git.Repo(here), None), here, here)
    for case in cases:
        with lineup.failing(case):
            python = case.benchmark.interpreter(case.runtime)
            with blaming("base"):
                before = subject_of_file(base, python)
            with blaming("head"):
                after = subject_of_file(head, python)
            settings = case.benchmark.model_copy(update={"model": "", "setup": None})
            is_same = provably_same(before, after)
            for part in parts(builder, case, settings):
                if is_same:
                    lineup.add_identical(part)
                    lineup.untried.append((part, after))
                else:
                    lineup.matches.append(Match(part, before, after))
    return lineup
