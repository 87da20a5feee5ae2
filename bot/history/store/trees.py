"""Some folders of a large tree, read and rewritten at a cost that the others do not add to."""

import itertools
import os
import posixpath
import re
import tempfile
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path

from bot import git
from bot.history.store.remote import Remote

FOLDER, FILE = "40000", "100644"
Listing = dict[str, tuple[str, str]]
"""The mode and the object of each name in a folder."""


def list_folders(remote: Remote, root: str, paths: Collection[str]) -> dict[str, Listing]:
    """Those that exist, and those above them. The paths are of one depth; the root's is empty."""
    wanted = {up for path in paths for up in itertools.accumulate(path.split("/"), posixpath.join)}
    entry = re.compile(rb"(\d+) ([^\0]*)\0(.{%d})" % (len(root) // 2), re.DOTALL)
    listings: dict[str, Listing] = {}
    layer = {"": root}
    while layer:
        trees = remote.read(list(layer.values()), whole=next(iter(layer)) in paths)
        for path, tree in zip(layer, trees, strict=True):
            rows = entry.findall(tree)
            listings[path] = {os.fsdecode(n): (mode.decode(), id.hex()) for mode, n, id in rows}
        layer = {
            below: name
            for path in layer
            for child, (mode, name) in listings[path].items()
            if mode == FOLDER and (below := f"{path}/{child}" if path else child) in wanted
        }
    return listings


def write_blobs(repo: git.Repo, files: Mapping[str, bytes]) -> dict[str, str]:
    with tempfile.TemporaryDirectory(dir=repo.path) as folder:
        places = [Path(folder, str(index)) for index in range(len(files))]
        for place, content in zip(places, files.values(), strict=True):
            place.write_bytes(content)
        listed = "\n".join(map(str, places))
        names = repo.run("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listed)
    return dict(zip(files, names.split(), strict=True))


def write_tree(repo: git.Repo, listings: Mapping[str, Listing], blobs: Mapping[str, str]) -> str:
    """The new root. `listings` must have each existing folder that gets a file."""
    entries = {path: (FILE, name) for path, name in blobs.items()}
    for depth in range(max(path.count("/") for path in blobs), -1, -1):
        folders: dict[str, Listing] = defaultdict(dict)
        for path in [path for path in entries if path.count("/") == depth]:
            folder, child = posixpath.split(path)
            folders[folder][child] = entries.pop(path)
        text = "".join(_rows(listings.get(path, {}) | new) + "\0" for path, new in folders.items())
        names = repo.run("mktree", "-z", "--missing", "--batch", stdin=text).split()
        entries |= {path: (FOLDER, name) for path, name in zip(folders, names, strict=True)}
    return entries[""][1]


def _rows(listing: Listing) -> str:
    kinds = {FOLDER: "tree", "160000": "commit"}
    return "".join(
        f"{mode} {kinds.get(mode, 'blob')} {name}\t{child}\0"
        for child, (mode, name) in listing.items()
    )
