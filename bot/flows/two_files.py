"""Lines up two model files, which need no repository."""

from collections.abc import Sequence
from pathlib import Path

from bot import git
from bot.config import Case
from bot.flows.lineup import Lineup
from bot.measure.bench import Match
from bot.measure.building import Builder, subject_of_file
from bot.measure.checkouts import WorkingTree
from bot.measure.contender import blaming
from bot.measure.model_files import provably_same
from bot.measure.parts import parts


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
