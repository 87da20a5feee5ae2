"""Plants slowdowns, and counts how often the planted cause is the one named.

python benchmarks/causes.py [--seed 2] [--minilm FOLDER] [--only WORD]

FOLDER has model.onnx and model_quantized.onnx of Xenova/all-MiniLM-L6-v2. They are downloaded
without it.
"""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import networks
import numpy as np
import onnx
import onnxruntime as ort
import plants

from bot.compare.entry_points import compare_files
from bot.process.scratch_and_launchers import open_resources
from bot.results.matrix import Job
from bot.worker.inputs import generated

SMALLEST, LARGEST, TOKENS = 0.06, 0.5, 128
CONFIG = f"""
[defaults]
dims = {{ sequence_length = {TOKENS} }}
[[benchmark]]
name = "m"
model = "base.onnx"
"""
ANYWHERE = ["transposes", "casts", "power"]
TRANSFORMER = [*ANYWHERE, "wider layer", "double"]
CONVOLUTION = ["extra Conv", "wider kernel", "wider window", "reflection"]
RECURRENCE = ["extra LSTM", "extra GRU", "bidirectional", "more trips"]
CASES = {
    "convolutional": [*ANYWHERE, *CONVOLUTION, "activation"] * 2,
    "attention": [*TRANSFORMER, "Einsum", "lost Gelu"] * 2,
    "recurrent": [*ANYWHERE, *RECURRENCE, "activation", "double"] * 2,
    "model": TRANSFORMER,
    "model_quantized": ["lost quantisation", "lost quantisation", "transposes", "lost Gelu"],
}


def network(name, rng, minilm):
    if hasattr(networks, name):
        return getattr(networks, name)(rng)
    if minilm:
        return onnx.load(minilm / f"{name}.onnx")
    from huggingface_hub import hf_hub_download

    return onnx.load(hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{name}.onnx"))


def timer(model):
    options = ort.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = ort.InferenceSession(model.SerializeToString(), options)
    feed = {
        i.name: generated.generate(
            i.name, i.type, [1, TOKENS] if "int" in i.type else i.shape, None, 1
        )
        for i in session.get_inputs()
    }

    def seconds():
        start = time.thread_time()
        session.run(None, feed)
        return time.thread_time() - start

    return seconds


def slowed(base, plant, rng):
    """With the plant at more and more sites, until it is about as slow as was drawn. Or None."""
    wanted, time_base = np.exp(rng.uniform(np.log(0.07), np.log(0.35))), timer(base)
    waiting = list(rng.permutation(plants.sites(base, plant)))
    head, slowdown, step, done = base, 0.0, 1, 0
    while waiting and slowdown < wanted:
        tried = head
        for name in waiting[:step]:
            tried = plants.planted(tried, plant, name, rng)
        del waiting[:step]
        time_head = timer(tried)
        found = statistics.median(time_head() / time_base() for _ in range(11)) - 1
        if found < LARGEST * 0.9:
            head, slowdown, done = tried, found, done + step
        step = max(min(int(done * (wanted / max(slowdown, 0.01) - 1)), done), 1)
    return head if slowdown >= SMALLEST else None


def judge(folder):
    """The explained finding or else the median's, and the time of explaining over the verdict's."""
    moments = {}

    def progress(step, _done):
        moments.setdefault(step.split()[0], time.perf_counter())

    start = time.perf_counter()
    with open_resources(progress) as resources:
        files = (folder / name for name in ("base.onnx", "head.onnx", "laggard.toml"))
        findings = compare_files(resources, *files, (), Job()).findings
        end = time.perf_counter()
    verdict = moments.get("Explaining", end)
    finding = next((each for each in findings if each.why), findings[0])
    return finding, (end - verdict) / (verdict - start)


def ranks(finding, plant):
    """The plant's place among the causes, and among the nodes. It is first only if it is named."""
    blamed, detail = plant.op_types.split(), finding.explanation
    causes = (
        [c.kind == plant.kind and c.op_type in blamed for c in detail.differences] if detail else []
    )
    causes = causes if finding.cause else [False, *causes]
    nodes = [node.op_type in blamed for node in finding.operators]
    return [hits.index(True) + 1 if any(hits) else 99 for hits in (causes, nodes)]


def main(folder, options):
    cases = [(name, plant) for name, planted in CASES.items() for plant in planted]
    results = []
    for index, (name, title) in enumerate(cases):
        if options.only not in f"{name} {title}":
            continue
        rng, plant = np.random.default_rng([options.seed, index]), plants.PLANTS[title]
        base = network(name, rng, options.minilm)
        if (head := slowed(base, plant, rng)) is None:
            print(f"{name}, {title}: not slow enough")
            continue
        if is_renamed := (index + options.seed) % 5 in (0, 2):
            plants.rename(head.graph, {value.name for value in base.graph.input})
        onnx.save(base, folder / "base.onnx")
        onnx.save(head, folder / "head.onnx")
        finding, cost = judge(folder)
        places = ranks(finding, plant)
        counts = finding.is_slowdown and SMALLEST <= finding.change <= LARGEST
        results += [(*places, cost, is_renamed)] if counts else []
        print(
            f"{name}, {title}{', renamed' * is_renamed}: {finding.change or 0:+.0%} "
            f"{finding.verdict}{'' if counts else ', not counted'}, places {places}, "
            f"time {cost:.2f}: {finding.why or finding.note}",
            flush=True,
        )
    *places, costs, renamed = zip(*results, strict=True)
    print(f"{len(results)} confirmed slowdowns in range, {sum(renamed)} of them renamed")
    for what, found in zip(("causes", "nodes"), places, strict=True):
        near = sum(place <= 3 for place in found)
        print(f"Among {what}: first in {found.count(1)}, in the first three in {near}")
    print(f"Explaining over the verdict: {statistics.median(costs):.2f}, at most {max(costs):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--minilm", type=Path)
    parser.add_argument("--only", default="")
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "laggard.toml").write_text(CONFIG)
        main(Path(scratch), parser.parse_args())
