"""Replay of stored cases."""

import csv
import functools
import io
import pickle
import sys

import numpy as np
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from onnx import TensorProto, helper, numpy_helper
from support import models
from support.project import Project, entry, npz

from bot.errors import BenchmarkError
from bot.worker import value_file
from bot.worker.inputs import resizing
from bot.workloads.stored import discovery, expected_outputs, matching

X = np.arange(6, dtype="f").reshape(2, 3)
FLOAT = "tensor(float)"


def unary(op="Neg"):
    shape = ["rows", 3]
    node = helper.make_node(op, ["x"], ["y"])
    return models.build([node], [models.tensor("x", shape)], [models.tensor("y", shape)])


def data_set(folder, inputs, outputs):
    def proto(value):
        converters = {list: numpy_helper.from_list, dict: numpy_helper.from_dict}
        return converters.get(type(value), numpy_helper.from_array)(value).SerializeToString()

    return {
        f"{folder}/{role}_{index}.pb": proto(value)
        for role, group in (("input", inputs), ("output", outputs))
        for index, value in enumerate(group)
    }


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def test_a_folder_of_cases_is_one_entry_and_a_failure_is_one_row(project):
    def case(name, model, expected):
        stored = data_set(f"cases/{name}/test_data_set_0", [X], [expected])
        return {f"cases/{name}/model.onnx": model, **stored}

    same = case("same", unary(), -X) | case("stale", unary(), X) | case("gone", unary(), -X)
    changed = {"cases/slow.onnx": models.dense(), **case("wrong", unary(), -X)}
    base = project.commit({"laggard.toml": entry("all", model="cases"), **same, **changed})
    changed = {"cases/slow.onnx": models.slow(), **case("wrong", unary("Abs"), -X)}
    gone = dict.fromkeys(case("gone", unary(), X))
    head = project.commit(changed | gone | case("new", unary(), -X))
    result = project.laggard("compare", base, head)
    assert result.verdicts() == {
        "all[same]": "unchanged",
        "all[stale]": "failed",
        "all[gone]": "removed",
        "all[new]": "added",
        "all[slow.onnx]": "slower",
        "all[wrong]": "failed",
    }
    assert "5 of 6 values are off, by up to 10" in result.finding("all[wrong]")["note"]


def test_both_sides_are_fed_the_heads_rows_and_only_it_must_give_its_outputs(project):
    config = entry("m", model="m.onnx", inputs="data/*.npz", rows=5, budget="0.1 s")
    project.commit(
        {"laggard.toml": config, "m.onnx": unary(), "data/a.npz": npz(x=X[:1], y=-X[:1])}
    )
    project.write({"m.onnx": unary("Abs"), "data/a.npz": npz(x=X.astype(float), y=X, id=X)})
    result = project.laggard("compare")
    pair = result.data["evidence"][0]["screening"][0]
    assert pair["base"]["shapes"] == pair["head"]["shapes"] == {"x": [5, 3]}
    assert result.verdicts()["m[a.npz]"] != "failed"
    assert "for the stored id" in result.output


def kinds_of_model():
    """Each with its stored inputs and expected outputs."""
    x, y = models.tensor("x", ["n", 3]), models.tensor("y", ["n", 3])
    floats = helper.make_tensor_type_proto(TensorProto.FLOAT, None)
    sequence = helper.make_value_info("s", helper.make_sequence_type_proto(floats))
    table = helper.make_map_type_proto(TensorProto.INT64, helper.make_tensor_type_proto(1, []))
    maps = helper.make_value_info("s", helper.make_sequence_type_proto(table))
    zipped = helper.make_node(
        "ZipMap", ["x"], ["s"], domain="ai.onnx.ml", classlabels_int64s=[1, 2, 3]
    )
    classifier = models.build([zipped], [x], [maps])
    classifier.opset_import.append(helper.make_opsetid("ai.onnx.ml", 1))
    gather = helper.make_node("SequenceConstruct", ["x", "y"], ["s"])
    join = helper.make_node("ConcatFromSequence", ["s"], ["y"], axis=0)
    found = {
        "map": (classifier, [X], [[dict(zip([1, 2, 3], row, strict=True)) for row in X]]),
        "several": (models.build([gather], [x, y], [sequence]), [X, -X], [[X, -X]]),
        "sequence": (models.build([join], [sequence], [y]), [[X, X]], [np.vstack([X, X])]),
    }
    words = helper.make_map_type_proto(TensorProto.STRING, helper.make_tensor_type_proto(1, []))
    spread = helper.make_node(
        "DictVectorizer", ["w"], ["y"], domain="ai.onnx.ml", string_vocabulary=list("abc")
    )
    vectorizer = models.build([spread], [helper.make_value_info("w", words)], [y])
    vectorizer.opset_import.append(classifier.opset_import[-1])
    found["words"] = vectorizer, [{"c": X[0, 2], "b": X[0, 1]}], [X[:1]]
    for name in ("FLOAT16", "BFLOAT16", "STRING"):
        kind = getattr(TensorProto, name)
        value = (X.astype(str) if name == "STRING" else X).astype(
            helper.tensor_dtype_to_np_dtype(kind)
        )
        found[name] = models.identity(models.tensor("x", ["n", 3], kind)), [value], [value]
    return found


def test_every_kind_of_model_is_replayed_and_compared(project):
    kinds, files = kinds_of_model(), {}
    for name, (model, inputs, outputs) in kinds.items():
        files |= {f"{name}/model.onnx": model} | data_set(
            f"{name}/test_data_set_0", inputs, outputs
        )
    project.write(files | {"generated.onnx": kinds["BFLOAT16"][0]})
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = str(project.path / "FLOAT16/model.ort")
    onnxruntime.InferenceSession(project.path / "FLOAT16/model.onnx", options)
    project.commit({"laggard.toml": entry("m", model=".", budget="1 ms")})
    for name, (model, _, _) in kinds.items():
        model.doc_string = "changed"
        project.write({f"{name}/model.onnx": model})
    result = project.laggard("compare")
    expected = {f"m[{name}]" for name in [*kinds, "FLOAT16/model.ort", "generated.onnx"]}
    assert result.verdicts().keys() == expected
    assert [f for f in result.data["findings"] if f["verdict"] == "failed" or f["outputs"]] == []
    assert "outputs" not in {finding["metric"] for finding in result.data["findings"]}


def hangs_past(rows):
    code = f"import time\ndef prepare():\n    return lambda x: len(x) > {rows} and time.sleep(99)"
    return {"f.py": code}


@pytest.mark.parametrize(
    ("base", "head", "verdict", "code"),
    [(1, 1, "inconclusive", 0), (99, 1, "failed", 3), (1, 99, "added", 0)],
)
def test_a_size_is_skipped_only_if_both_sides_are_past_the_limit(
    project, base, head, verdict, code
):
    keys = {"inputs": "x.npy", "rows": [1, 2, 3], "timeout": "3 s"}
    config = entry("f", function="f.py:prepare", **keys)
    project.commit({"laggard.toml": config, "x.npy": npy(X), **hangs_past(base)})
    project.write(hangs_past(head))
    only = ["f[rows=2]", "f[rows=3]"][: 2 if base == head else 1]
    result = project.laggard("compare", *(f"--only={name}" for name in only))
    assert (result.code, result.verdicts()) == (code, dict.fromkeys(only, verdict))
    assert ("`timeout`: f[rows=2], f[rows=3]." in result.output) == (base == head)


def test_run_shows_sizes_by_runtimes_beside_a_reference(project):
    runtimes = {"old": sys.executable, "new": sys.executable}
    keys = {"inputs": "x.npy", "rows": [1, 100], "runtimes": runtimes, "budget": "1 ms"}
    config = entry("=m", model="m.onnx", reference="f.py:prepare", **keys)
    code = "import time\ndef prepare():\n    return lambda x: time.sleep(0.03 * x.shape[1] / 3)"
    project.write({"laggard.toml": config, "m.onnx": unary(), "x.npy": npy(X), "f.py": code})
    result = project.laggard("run", "--csv", "out.csv")
    lines = [line.split() for line in result.output.splitlines()]
    assert ["=m", "Reference", "old", "new"] in lines
    assert [line[0] for line in lines if line and line[-1].endswith("×)")] == ["rows=1", "rows=100"]
    with open(project.path / "out.csv") as file:
        rows = list(csv.DictReader(file))
    assert [(row["runtime"], row["rows"]) for row in rows] == [
        (runtime, size) for runtime in runtimes for size in ("1", "100")
    ]
    for row in rows:
        assert row["benchmark"].startswith("'=m[")
        assert float(row["speed_up"]) == pytest.approx(
            float(row["reference"]) / float(row["value"]), 0.01
        )
        assert float(row["speed_up"]) > 5


class Trap:
    def __reduce__(self):
        return pytest.fail, ("unpickled",)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (npz(x=np.array([Trap()])), "never unpickles"),
        (pickle.dumps(Trap()), "never unpickles"),
        (npz(x=X)[:-30], "damaged"),
        (npz(a=X, b=X), "no value for the input 'x'"),
        (npz(x=X.astype(str)), "Store it again"),
        (b"version https://git-lfs.github.com/spec/v1", "LFS pointer"),
    ],
    ids=range(6),
)
def test_a_bad_file_names_its_cause(tmp_path, content, cause):
    (tmp_path / "in.npz").write_bytes(content)
    with pytest.raises(BenchmarkError, match=cause):
        matching.for_model(tmp_path / "in.npz", {"x": FLOAT}, {"y": FLOAT})


@given(st.data())
def test_a_damaged_file_never_gives_a_traceback(tmp_path_factory, data):
    whole = {"in.npz": npz(x=X), "in.npy": npy(X), **data_set("set", [X], [])}
    name = data.draw(st.sampled_from(sorted(whole)))
    at = data.draw(st.integers(0, len(whole[name])))
    damaged = whole[name][:at] + data.draw(st.binary(max_size=3)) + whole[name][at + 1 :]
    Project(folder := tmp_path_factory.getbasetemp() / "damaged").write({name: damaged})
    try:
        stored = matching.for_model(folder / name.split("/")[0], {"x": FLOAT}, {})
        assert stored.feed["x"].dtype == np.float32
    except BenchmarkError as error:
        assert len(str(error)) < 400


def test_an_expected_output_that_the_model_lacks_is_a_failure(project):
    x = np.ones(2, "f")
    config = entry("m", model="m.onnx", inputs="in.npz")
    files = {"m.onnx": models.identity(models.tensor("x", [2])), "laggard.toml": config}
    project.write(files | {"in.npz": npz(x=x, output_0=x, output_1=x)})
    result = project.laggard("run")
    assert (result.code, result.verdicts()) == (3, {"m": "failed"})
    assert "expects output_1, which the model has no output for" in result.finding()["note"]


def test_arrays_are_matched_by_name_and_by_number(tmp_path):
    inputs, outputs = {"a": FLOAT, "b": "tensor(int32)"}, {"label": FLOAT, "odds": FLOAT}
    for content in (npz(X, X + 1, expected=X), npz(b=X + 1, a=X, output_0=X)):
        (tmp_path / "in.npz").write_bytes(content)
        stored = matching.for_model(tmp_path / "in.npz", inputs, outputs)
        assert [(v.dtype.name, v[0, 0]) for v in stored.feed.values()] == [
            ("float32", 0),
            ("int32", 1),
        ]
        assert (list(stored.expected), stored.unused) == (["label"], [])


def test_files_are_numbered_from_0_whatever_the_model_calls_its_own(tmp_path):
    names = {role: {f"{role}_1": FLOAT, f"{role}_2": FLOAT} for role in ("input", "output")}
    numbered = npz(input_0=X, input_1=X + 1, output_0=X + 2, output_1=X + 3)
    Project(tmp_path).write({"in.npz": numbered, **data_set("set", [X, X + 1], [X + 2, X + 3])})
    for path in ("set", "in.npz"):
        stored = matching.for_model(tmp_path / path, *names.values())
        found = {name: value[0, 0] for name, value in (stored.feed | stored.expected).items()}
        assert found == {"input_1": 0, "input_2": 1, "output_1": 2, "output_2": 3}


def test_patterns_and_folders_name_their_cases(tmp_path):
    names = ["a.npz", "deep/b.npy", "set/input_0.npy", "set/input_1.npy", "notes.txt", "._a.npz"]
    Project(tmp_path).write(dict.fromkeys(names, ""))
    find = functools.partial(discovery.find, is_wanted=discovery.is_stored_case)
    assert find("data", tmp_path) == ["a.npz", "deep/b.npy", "set"]
    assert find("data/*.npz", tmp_path) == ["a.npz"]
    assert find("data/set", tmp_path / "set") == [""]


@given(arrays.arrays("i2", arrays.array_shapes(max_side=4)), st.integers(1, 20))
def test_rows_repeat_in_order_and_survive_the_file(tmp_path_factory, stored, rows):
    file = str(tmp_path_factory.getbasetemp() / "feed.npz")
    value_file.save(file, {"x": stored, "table": X, "maps": [{1: 0.5}]})
    feed = resizing.resize(value_file.load(file), {"x": ["n"], "table": [2, 3]}, rows, {})
    assert feed["x"].tolist() == (stored.tolist() * rows)[:rows]
    assert (feed["table"].shape, feed["maps"]) == ((2, 3), [{1: 0.5}])


@pytest.mark.parametrize(
    ("found", "expected", "tolerance", "difference"),
    [
        (X * 1.0001, X, None, ""),
        (X * 1.01, X, None, "5 of 6 values are off"),
        (X * 1.01, X, 0.02, ""),
        (X * 2e-5, X * 1e-5, None, "values are off"),
        (X * np.nan, X, 1e9, "values are off"),
        (X * np.nan, X * np.nan, None, ""),
        (X[:, :1], X[:, 0], None, ""),
        (X, X.T, None, "its shape is [2, 3]"),
        (np.array(["a", "b"], object), np.array(["a", "c"]), None, "1 of 2 values differ"),
        ([X], [X, X], None, "1 items, not 2"),
        ([{7: 0.1, 8: 0.9}], np.array([[0.9, 0.1]]), None, "values are off"),
    ],
)
def test_outputs_are_held_to_the_stored_ones(found, expected, tolerance, difference):
    said = expected_outputs.difference(
        found, expected, expected_outputs.Tolerance(tolerance, FLOAT)
    )
    assert difference in said
    assert bool(said) == bool(difference)
