"""Records a small project with a local remote, in which a change really is slower."""

import tempfile
from pathlib import Path

import click
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from bot import git
from bot.commands.measuring import progress_bar
from bot.compare.workspace import Workspace
from bot.errors import LaggardError
from bot.history.record import data_branch, measure_commit
from bot.history.store.push import store
from bot.process.scratch_and_launchers import Resources
from bot.publish import wording
from bot.publish.dashboard import build
from bot.publish.markdown import summary
from bot.results.report import Report

CONFIG = '[[benchmark]]\nname = "encoder"\nmodel = "encoder.onnx"\n'
SETTINGS = [
    ("user.name", "Laggard demo"),
    ("user.email", "laggard@localhost"),
    ("commit.gpgsign", "false"),
    ("core.hooksPath", "/dev/null"),
]
TOKENS, WIDTH, LAYERS = 128, 256, 6
COMMITS = {
    "Add the encoder": "Relu",
    "Retrain": "Relu",
    "Try another activation": "Softplus",
    "Retrain on more data": "Softplus",
}


def main(resources: Resources) -> None:
    site = Path(tempfile.mkdtemp(prefix="laggard-demo-"))
    with progress_bar(resources) as resources:
        recorded, report = record_project(resources, site)
    for commit in recorded:
        click.echo(f"Recorded {commit.head[:7]} on laggard-data: {wording.headline(commit)}")
    if not report.alerts:
        raise LaggardError(f"The demo's slowdown was not confirmed. {wording.headline(report)}.")
    click.echo(
        "\nOne commit swaps Relu for Softplus. On its pull request, Laggard would comment:\n"
    )
    click.echo(summary.render(report, summary.COMMENT_BYTES, pushed=report.head))
    click.echo(f"\nThe dashboard: {(site / 'index.html').as_uri()}")


def record_project(resources: Resources, site: Path) -> tuple[list[Report], Report]:
    """The recorded commits' reports, and that of the slower one. `site` gets the dashboard."""
    project, remote = resources.scratch / "project", resources.scratch / "remote.git"
    project.mkdir()
    git.create(remote, ())
    repo = git.Repo(project, SETTINGS)
    repo.run("init", "-q", "-b", "main", "--object-format=sha1")
    repo.run("remote", "add", "origin", str(remote))
    (project / "laggard.toml").write_text(CONFIG)
    recorded = []
    for seed, (message, activation) in enumerate(COMMITS.items()):
        (project / "encoder.onnx").write_bytes(encoder(seed, activation).SerializeToString())
        repo.run("add", "-f", "encoder.onnx", "laggard.toml")
        repo.run("commit", "-qm", message)
        repo.run("push", "-q", "origin", "main")
        workspace = Workspace(resources, project)
        recorded.append(measure_commit(workspace, workspace.resolve("HEAD")))
        store(recorded[-1], data_branch(workspace))
    build.build(site, repo)
    return recorded, next((c for report in recorded for c in report.culprits), recorded[-1])


def encoder(seed: int, activation: str) -> onnx.ModelProto:
    rng = np.random.default_rng(seed)
    nodes, weights = [], []
    for layer in range(LAYERS):
        matrix = rng.standard_normal((WIDTH, WIDTH), dtype=np.float32) / np.float32(WIDTH**0.5)
        weights.append(numpy_helper.from_array(matrix, f"w{layer}"))
        nodes += [
            helper.make_node("MatMul", [f"x{layer}", f"w{layer}"], [f"y{layer}"], f"dense{layer}"),
            helper.make_node(activation, [f"y{layer}"], [f"x{layer + 1}"], f"activation{layer}"),
        ]
    first, last = (
        helper.make_tensor_value_info(f"x{index}", TensorProto.FLOAT, ["batch", TOKENS, WIDTH])
        for index in (0, LAYERS)
    )
    graph = helper.make_graph(nodes, "encoder", [first], [last], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
