"""Reading profile files, and comparing two."""

import json
import tracemalloc
from pathlib import Path

import networks
import numpy as np
import pytest
from onnx import TensorProto, helper
from support import models
from support.project import CONFIG, Project
from support.traces import armnn, call_event, node_event, recorded
from support.workloads import open_workloads

from bot import config
from bot.build.target import Target
from bot.compare.profiles import compare_profiles
from bot.errors import UsageError
from bot.explain.slowdown import Explainer
from bot.formats.profiles import measurements, read_profile
from bot.process.environment import Workdir
from bot.results.findings import Finding, Verdict
from bot.results.profile import after_warm_up
from bot.workloads.command import Command

SAMPLES = Path(__file__).parents[3] / "shared/formats/armnn"


@pytest.fixture
def read(tmp_path):
    def read(content, encoding="utf-8"):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / "p.json").write_text(text, encoding)
        return read_profile(tmp_path / "p.json")

    return read


def test_warm_up_is_left_out_and_a_body_is_counted_once(read):
    def call(start, scale):
        nodes = [("first", "Neg", 2, 1), ("inner", "Conv", 6, 4), ("branch", "If", 1, 10)]
        nodes += [("after", "Relu", 20, 3)]
        events = [node_event(*names, start + at * scale, dur * scale) for *names, at, dur in nodes]
        return [*events, call_event(start, 25 * scale)]

    profile = read(call(0, 9) + call(1000, 1))
    times = {node.name: node.host[0] for node in after_warm_up([profile])[0].nodes}
    assert times == pytest.approx({"branch": 2e-6, "first": 1e-6, "inner": 4e-6, "after": 3e-6})


def test_the_nodes_of_a_real_loop_fit_in_their_call(tmp_path):
    profile = read_profile(recorded(networks.recurrent(np.random.default_rng(0)), tmp_path))
    assert {node.runs for node in profile.nodes if node.op_type == "Tanh"} == {4}
    for index, whole in enumerate(profile.calls):
        assert 0 < sum(node.host[index] for node in profile.nodes) <= whole


def test_on_a_gpu_launches_and_kernels_are_kept_apart(read):
    def kernel(duration):
        return {"cat": "Kernel", "name": "gemm", "ts": 2, "dur": duration}

    call = [
        node_event("n", "Conv", 1, 5, "CUDA"),
        kernel(40),
        kernel(2),
        call_event(0, 99),
        kernel(7),
    ]
    values = {m.metric: m.value for m in measurements(read(call * 2)) if m.benchmark == "n on CUDA"}
    assert values == pytest.approx({"host_time": 5e-6, "kernel_time": 42e-6})


def test_compiled_subgraphs_share_a_type(read):
    name = "TensorrtExecutionProvider_TRTKernel_graph_123_0"
    events = [node_event(name, "TRTKernel_graph_123", 1, 5, "Tensorrt"), call_event(0, 9)]
    assert read(events).nodes[0].op_type == "Subgraph"


def test_a_long_trace_is_not_held_in_memory(tmp_path):
    call = [node_event(f"n{i}", "Add", i, 1) | {"padding": "x" * 3000} for i in range(99)]
    file = tmp_path / "long.json"
    file.write_text(json.dumps([*call, call_event(0, 99)] * 200))
    tracemalloc.start()
    calls = read_profile(file).calls
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(calls) == 200
    assert peak < file.stat().st_size / 4


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_arm_nn_profile_is_found_in_a_log(read, encoding):
    profile = read(armnn({"NeonConvolution2d": 30, "RefSoftmax": 2}), encoding)
    assert profile.calls == pytest.approx([32e-6] * 6)
    assert [(n.op_type, n.provider, n.host[0]) for n in profile.nodes] == [
        ("Convolution2d", "CpuAcc", pytest.approx(30e-6)),
        ("Softmax", "CpuRef", pytest.approx(2e-6)),
    ]


@pytest.mark.skipif(not SAMPLES.exists(), reason="needs Arm NN's samples")
def test_arm_nns_own_samples():
    mock = read_profile(SAMPLES / "mock_profile_out.json")
    assert mock.calls == pytest.approx([1.1e-6 * n for n in range(1, 7)])
    assert [node.provider for node in mock.nodes] == ["CpuRef", "CpuAcc", "GpuAcc", "EthosNAcc"]
    first_conv = read_profile(SAMPLES / "vison-executenetwork.txt").nodes[2]
    assert (*first_conv.host, *first_conv.seconds) == pytest.approx((993.5e-6, 6961.622e-6))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps([call_event(0, 9)] * 2)[:-9], "breaks off"),
        ([node_event("n", "Add", 0, 1)], "no whole call"),
        ([call_event(0, -1)], "negative"),
        ([call_event(0, "long")], "wrong kind"),
        ('{"ArmNN": {}}', "lacks 'inference_measurements'"),
        (armnn({"RefAdd": 1}) * 2, "holds 2 profiles"),
    ],
)
def test_a_broken_profile_is_refused_with_the_reason(read, content, message):
    with pytest.raises(UsageError, match=message):
        read(content)


def test_two_profiles_are_explained_but_never_confirmed(tmp_path):
    desk = Project(tmp_path / "desk")
    before = {"NeonConvolution2d": 900, "NeonSoftmax": 100}
    desk.write({"old.txt": armnn(before), "m.txt": armnn({"NeonPermute": 250, **before})})
    result = desk.laggard("compare", "old.txt", "m.txt")
    finding = result.finding()
    assert (result.code, finding["verdict"], finding["confirmed"]) == (0, "slower", False)
    assert finding["why"] == "1 new `Permute` node adds 250 µs, about 100% of the increase."
    assert "m is 25% slower, not confirmed by a rerun" in result.output
    desk.write({"m.onnx": models.dense()})
    mixed = desk.laggard("compare", "m.onnx", "old.txt")
    assert (mixed.code, "there is none at m.onnx" in mixed.output) == (2, True)


COMMAND = CONFIG.replace('model = "m.onnx"', 'command = "sh run.sh"\nprofile = "out.log"')
FILES = {"run.sh": "cp made out.log", "made": armnn({"RefConvolution2d": 900, "RefAdd": 9})}


def test_more_memory_gets_the_graphs_differences(project):
    head = models.dense()
    head.graph.initializer.append(models.constant("table", np.ones((10**7, 1), "f")))
    head.graph.input.append(models.tensor("row", [1], TensorProto.INT64))
    head.graph.node.append(helper.make_node("Gather", ["table", "row"], ["found"]))
    head.graph.output.append(models.tensor("found", [1, 1]))
    settings = CONFIG.replace("40%", "900%") + 'thresholds = { peak_memory = "20%" }'
    project.commit({"laggard.toml": settings, "m.onnx": models.dense()})
    project.write({"m.onnx": head})
    result = project.laggard("compare")
    assert result.finding(metric="peak_memory")["cause"] is None
    assert "the graph differs: 1 new Gather node." in result.output


def test_a_command_is_explained_by_the_profile_that_it_writes(project):
    project.commit({"laggard.toml": COMMAND + 'budget = "1 s"', **FILES})
    slower = armnn({"RefConvolution2d": 9e6, "RefAdd": 9})
    project.write({"run.sh": "sleep 0.1; cp made out.log", "made": slower})
    result = project.laggard("compare")
    assert (result.code, result.finding()["operators"][0]["provider"]) == (1, "CpuRef")
    assert "1 Convolution2d node ran more slowly" in result.output


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"made": armnn({"RefConvolution2d": 901, "RefAdd": 9})}, "no one change"),
        ({"made": "Info: no profile"}, "out.log is neither an ONNX Runtime trace nor"),
        ({"run.sh": "true"}, "On head: The command wrote no out.log"),
    ],
)
def test_a_profile_that_does_not_show_a_commands_slowdown_names_no_cause(tmp_path, change, said):
    finding, notes = explained(tmp_path, change)
    assert finding.cause is None
    assert said in " ".join([finding.why, *notes])


def explained(tmp_path, change):
    (case,), sides = config.expand(config.parse(COMMAND, "")), []
    for side, files in (("base", FILES), ("head", FILES | change)):
        Project.create(root := tmp_path / side).write(files)
        sides.append(Target(case, side, None, workdir=Workdir(root, root, tmp_path)))
    slower = Finding("m", "latency", Verdict.SLOWER, 0.5, None, True, base=1.0)
    with open_workloads(tmp_path) as workloads:
        (finding,) = Explainer(workloads.of(case), *sides).explain([slower])
    return finding, workloads.context.notes


def test_a_call_that_was_cut_off_adds_no_runs(read):
    body = [node_event("n", "Add", start, 1) for start in (1, 3, 5)]
    assert read([*body, call_event(0, 9)] * 2 + body[:2]).nodes[0].runs == 3


def compared(tmp_path, *texts):
    files = [tmp_path / name for name in ("old.txt", "new.txt")]
    for file, text in zip(files, texts, strict=True):
        file.write_text(text)
    return compare_profiles(*files, None, []).findings[0]


@pytest.mark.parametrize(
    ("before", "after", "moved"),
    [("NeonReshape", "NeonPermute", []), ("ClResize", "RefResize", [("Resize", "GpuAcc")])],
)
def test_arm_nns_own_work_is_no_device(tmp_path, before, after, moved):
    logs = (armnn({"CopyMemGeneric": 5, last: 9}) for last in (before, after))
    finding = compared(tmp_path, *(log.replace("GenericWorkload", "Generic") for log in logs))
    assert [(move.op_type, move.provider) for move in finding.moved] == moved


def test_a_machine_that_slowed_everything_names_no_cause(tmp_path):
    before = {"NeonConvolution2d": 900, "NeonSoftmax": 100, "NeonAddition": 100}
    after = {"NeonConvolution2d": 1180, "NeonSoftmax": 129, "NeonAddition": 130}
    assert compared(tmp_path, armnn(before), armnn(after)).cause is None


def test_a_fault_in_explaining_leaves_the_verdict(tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(Command, "execute", full_disk)
    finding, notes = explained(tmp_path, {})
    assert finding.is_slowdown
    assert notes == ["m could not be profiled. No space left on device"]


def test_a_bug_in_explaining_is_not_passed_off_as_a_note(tmp_path, monkeypatch):
    monkeypatch.setattr(Command, "execute", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        explained(tmp_path, {})


def test_an_increase_within_the_noise_has_no_cause(tmp_path):
    before = {"NeonConvolution2d": 900}
    finding = compared(tmp_path, armnn(before, 1), armnn({"NeonPermute": 70, **before}, 1))
    assert finding.why == "noise in the profile hides the cause."
    assert finding.explanation.differences[0].op_type == "Permute"
