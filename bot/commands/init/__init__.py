"""Write a first config and workflow for the models of a repository."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

import click

from bot import config, git
from bot.build.builder import require_file
from bot.commands.init import templates
from bot.config.schema import LONGEST_NAME
from bot.errors import BenchmarkError, UsageError
from bot.words import counted, printable
from bot.worker.inputs import kv_cache, shapes
from bot.workloads.onnx import pipeline

WORKFLOW = ".github/workflows/laggard.yml"
MOST_MODELS = 100
NO_MODEL = "an example to edit, as no model was found"
STATE = re.compile(r"(?i)state|cache|hidden|memory|^[hc]$")
NEXT_STATE = ("{}n", "{}_n", "{}_out", "{}_new", "{}_next", "new_{}", "next_{}", "out_{}")
TELLS_NOTHING = ("model", "models", "onnx")


def main(action: str | None) -> None:
    for line in _write_files(Path.cwd(), action):
        click.echo(printable(line))


def _write_files(folder: Path, action: str | None) -> Iterator[str]:
    """Says what it did, and what to do next."""
    if action and not re.fullmatch(r"[\w.-]+/[\w.-]+@[\w./-]+", action):
        raise UsageError(f"Write --action like {templates.PLACEHOLDER}, not {action!r}.")
    repo, uses = git.discover(folder), action or templates.PLACEHOLDER
    if os.path.lexists(file := repo.path / config.DEFAULT_NAME):
        yield f"Kept {config.DEFAULT_NAME}, which exists."
    else:
        paths, pipelines = _without_stages(_model_paths(repo, "--cached"))
        names = _names(paths[:MOST_MODELS])
        models = [_inspect(repo.path, path, name) for path, name in names.items()]
        models = [replace(model, stages=pipelines.get(model.path, [])) for model in models]
        file.write_text(templates.config(models, uses), encoding="utf-8")
        content = f"{len(models)} of {counted(len(paths), 'model')}" if paths else NO_MODEL
        yield f"Wrote {config.DEFAULT_NAME}, with {content}."
        if not paths and (ignored := _model_paths(repo, "--ignored")):
            yield f"Git ignores {ignored[0]}, so commit it or make it with `setup`."
        yield from (f"{model.path}: {model.trouble}" for model in models if model.trouble)
    if os.path.lexists(file := repo.path / WORKFLOW):
        yield f"Kept {WORKFLOW}, which exists."
    else:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(templates.workflow(uses, _default_branch(repo)), encoding="utf-8")
        home = "" if action else " Replace OWNER in it with whoever hosts Laggard."
        yield f"Wrote {WORKFLOW}. Its `runs-on` names the runner.{home}"
    yield "Next: check the config with `laggard run`, and commit both files."


def _model_paths(repo: git.Repo, which: str) -> list[str]:
    """Also those not yet committed, but not the samples in a virtual environment."""
    listed = repo.entries("ls-files", which, "--others", "--exclude-standard")
    models = {path for path in listed if path.lower().endswith((".onnx", ".ort"))}
    return sorted(path for path in models if path.isprintable() and "/site-packages/" not in path)


def _without_stages(paths: list[str]) -> tuple[list[str], dict[str, list[str]]]:
    """One decoder stands for each export of several files. Also gives all its files."""
    present, pipelines = set(paths), {}
    for path in paths:
        if found := pipeline.stages(path, present.__contains__):
            pipelines[found["decoder"]] = list(dict.fromkeys(found.values()))
    # An export has its decoder both merged and split.
    split = {
        p.replace(pipeline.MERGED, pipeline.DECODER) for p in pipelines if pipeline.MERGED in p
    }
    staged = {file for files in pipelines.values() for file in files}
    return sorted(present - staged | pipelines.keys() - split), pipelines


def _names(paths: list[str]) -> dict[str, str]:
    """A file's own name, with its folder's where it is called little more than model."""
    short = {}
    for path in paths:
        parts = PurePosixPath(path).with_suffix("").parts
        *folders, last = [p.strip() for p in parts if p.lower() not in TELLS_NOTHING] or parts[-1:]
        is_variant = re.match(r"(?i)model[_.-]", last)
        short[path] = "/".join([*folders[-1:], last] if is_variant else [last])[-LONGEST_NAME:]
    uses = Counter(short.values())
    return {
        path: name if name and uses[name] == 1 else path[-LONGEST_NAME:]
        for path, name in short.items()
    }


def _inspect(root: Path, path: str, name: str) -> templates.Model:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime  # only now, as it reads that variable when it is imported

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    try:
        require_file(root / path, path)
        session = onnxruntime.InferenceSession(root / path, options, [config.CPU])
    except Exception as error:  # the runtime's errors have no other base
        reason = error if isinstance(error, BenchmarkError) else f"It does not load here: {error}"
        return templates.Model(name, path, trouble=str(reason)[:400])
    inputs, outputs = session.get_inputs(), [each.name for each in session.get_outputs()]
    signature = {each.name: each.shape for each in inputs}
    resolved = shapes.resolve(signature, {}, {}, {})
    dims = {
        axis: size
        for key, axes in signature.items()
        for axis, size in zip(axes, resolved[key], strict=True)
        if isinstance(axis, str) and axis and not re.search(shapes.CACHE_AND_NEW_TOKENS, axis)
    }
    described = [
        f"{each.name}: {each.type} [{', '.join('?' if a is None else str(a) for a in each.shape)}]"
        for each in inputs
    ]
    if kv_cache.tokens(signature) and (cache := kv_cache.presents(signature, outputs)):
        shown = [
            text for each, text in zip(inputs, described, strict=True) if each.name not in cache
        ]
        return templates.Model(name, path, shown, generates=True)
    return templates.Model(name, path, described, dims, state=_state(list(signature), outputs))


def _state(inputs: list[str], outputs: list[str]) -> dict[str, str]:
    """By input, the output that is named as its next value."""
    named = {output.lower(): output for output in outputs}
    return {
        name: named[later]
        for name in inputs
        for pattern in NEXT_STATE
        if STATE.search(name) and (later := pattern.format(name.lower())) in named
    }


def _default_branch(repo: git.Repo) -> str:
    remote = repo.remote() or "origin"
    if named := repo.query("symbolic-ref", "--short", f"refs/remotes/{remote}/HEAD"):
        return named.removeprefix(f"{remote}/")
    usual = (name for name in ("main", "master") if repo.find_commit(name))
    return next(usual, None) or repo.run("branch", "--show-current") or "main"
