"""Turns the lines that two workers traced into frames that the sides share."""

import functools
import os
import re
from collections import Counter
from pathlib import Path
from typing import Any

from bot.process.environment import WORKER_FOLDER
from bot.results.stacks import Cost, Frame, Stack, Stacks
from bot.words import printable

INSTALLED = re.compile(r".*/(?:site|dist)-packages/")
NAMELESS = re.compile(r"(\.<locals>)?\.?<(listcomp|setcomp|dictcomp|genexpr)>|\.<locals>\.<lambda>")


class _Side:
    def __init__(self, root: Path, reply: dict[str, Any]) -> None:
        self.root, self.reply = root.resolve(), reply
        files = {row[1] for row in reply["rows"]}
        ours = f"{WORKER_FOLDER.resolve()}/"
        self.shown = {file: self._shown(file) for file in files if not file.startswith(ours)}
        self.files = {shown: self.root / file for file, shown in self.shown.items()}
        self.own = {s for s, file in self.files.items() if self._is_own(file)}
        self.text = functools.cache(self._text)

    def stacks(self, other: "_Side") -> Stacks:
        places = self._places()
        frames, seen = {}, Counter[Frame]()
        for file, function, number in sorted(set(filter(None, places))):
            frame = Frame(file, function, "".join(self.text(file)[number - 1 : number]))
            frames[file, function, number] = frame._replace(repeat=seen[frame])
            seen[frame] += 1
        stacks, costs = list[Stack]([()]), dict[Stack, Cost]()
        for place, (parent, _, _, _, *cost) in zip(places, self.reply["rows"], strict=True):
            stacks.append(stack := (*stacks[parent], frames[place]) if place else stacks[parent])
            costs[stack] = Cost.total([costs.get(stack, Cost()), Cost(*cost)])
        costs.pop((), None)
        # A library that only one side calls is not edited, but a file that only one has is.
        shared = self.own | (self.files.keys() & other.files)
        theirs = {file: {"", *other.text(file)} for file in shared}
        edited = (f for f in frames.values() if f.file in shared and f.source not in theirs[f.file])
        numbers = {frame: place[2] for place, frame in frames.items()}
        overhead = (self.reply["overhead"] + other.reply["overhead"]) / 2
        return Stacks(
            costs, numbers, frozenset(edited), frozenset(self.own), overhead, self.reply["threads"]
        )

    def _places(self) -> list[tuple[str, str, int] | None]:
        """Of each row. The worker's own have none."""
        places: list[tuple[str, str, int] | None] = [None]
        for parent, file, name, number, *_ in self.reply["rows"]:
            shown, caller = self.shown.get(file), places[parent]
            # These belong to their function, which before 3.11 their names do not give.
            function = NAMELESS.sub("", name).replace("<locals>.", "")
            function = function or (caller[1] if caller and caller[0] == shown else name)
            places.append(None if shown is None else (shown, printable(function), number))
        return places[1:]

    def _is_own(self, file: Path) -> bool:
        is_inside = file.is_relative_to(self.root) and not INSTALLED.match(str(file))
        return is_inside and os.path.isfile(file)

    def _shown(self, file: str) -> str:
        """Never with a folder of this machine."""
        if installed := INSTALLED.match(file):
            return printable(file[installed.end() :])
        folders = [str(self.root), *sorted(self.reply["path"], key=len, reverse=True)]
        path = Path(os.path.normpath(self.root / file))
        home = next((each for each in folders if file and each and path.is_relative_to(each)), None)
        return printable(str(path.relative_to(home)) if home else os.path.basename(file))

    def _text(self, shown: str) -> list[str]:
        file = self.files.get(shown, self.root / shown)
        if file.suffix != ".py" or not os.path.isfile(file):
            return []
        lines = file.read_bytes().splitlines()
        return [printable(line.decode(errors="replace").strip()) for line in lines]


def read(replies: list[tuple[Path, dict[str, Any]]]) -> list[Stacks]:
    """Each comes with its side's folder."""
    base, head = (_Side(*each) for each in replies)
    return [base.stacks(head), head.stacks(base)]
