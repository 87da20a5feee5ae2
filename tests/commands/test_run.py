import tomli
from onnx import TensorProto
from support import models
from support.project import CONFIG


def first_run(result, index=0):
    return result.data["evidence"][index]["alone"][0]


def test_every_metric_is_reported(project):
    ids = models.tensor("input_ids", ["batch", "sequence"], TensorProto.INT64)
    project.write({"laggard.toml": CONFIG + "dims = { batch = 2 }", "m.onnx": models.identity(ids)})
    values = project.laggard("run").values()
    assert values["min"] <= values["latency"] <= values["p95"] <= values["p99"] <= values["max"]
    assert round(values["tokens_per_second"] / values["samples_per_second"]) == 128
    assert values["model_size"] == (project.path / "m.onnx").stat().st_size
    assert values["peak_memory"] > 10e6
    assert {"mean", "stddev", "load_time", "first_run"} < set(values)


def test_every_tensor_type_gets_an_input(project):
    kinds = ["FLOAT", "FLOAT16", "DOUBLE", "INT8", "UINT8", "INT32", "INT64", "BOOL", "STRING"]
    inputs = [models.tensor(kind, [None, 3], getattr(TensorProto, kind)) for kind in kinds]
    model = models.identity(*inputs, models.tensor("scalar", []))
    project.write({"laggard.toml": CONFIG, "m.onnx": model})
    shapes = first_run(project.laggard("run"))["shapes"]
    assert shapes == {kind: [1, 3] for kind in kinds} | {"scalar": []}


def test_sweeps_and_settings_reach_the_session(project):
    settings = 'dims = { batch = [1, 3] }\nthreads = 2\noptimization = "none"\nio_binding = true\n'
    options = 'provider_options = { cpu = { enable_cpu_mem_arena = "0" } }'
    project.write({"laggard.toml": CONFIG + settings + options, "m.onnx": models.dense()})
    result = project.laggard("run", "--only", "m[batch=3]")
    assert [case["benchmark"] for case in result.data["evidence"]] == ["m[batch=3]"]
    assert first_run(result)["shapes"] == {"x0": [3, 96, 96]}
    assert first_run(result)["providers"] == ["CPUExecutionProvider"]


def test_more_threads_than_cpus_are_cut_and_reported(project):
    project.write({"laggard.toml": CONFIG + "threads = 4096", "m.onnx": models.dense()})
    assert "no more CPUs are allowed" in project.laggard("run").output


def test_a_broken_limit_exits_1(project):
    project.write({"laggard.toml": CONFIG + 'limits = { p99 = "1 ns" }', "m.onnx": models.dense()})
    result = project.laggard("run")
    assert (result.code, result.finding(metric="p99")["confirmed"]) == (1, True)


def test_a_limit_that_cannot_be_checked_fails(project):
    config = CONFIG + 'limits = { tokens_per_second = "5/s" }'
    project.write({"laggard.toml": config, "m.onnx": models.dense()})
    assert project.laggard("run").code == 3


def test_calibrate_prints_thresholds_to_paste(project):
    project.write(
        {
            "laggard.toml": CONFIG + 'budget = "1 s"\nthresholds.mean = "off"',
            "m.onnx": models.dense(),
        }
    )
    result = project.laggard("calibrate")
    toml = result.output[result.output.index("# In the") :]
    assert set(tomli.loads(toml)["thresholds"]) == {"latency", "mean", "peak_memory"}
    assert tomli.loads(toml)["thresholds"]["mean"] == "off"
    assert all(noise["threshold"] >= noise["detectable"] for noise in result.data["noise"])
    project.write({"laggard.toml": CONFIG + toml})
    assert project.laggard("run").code == 0


def test_only_weights_are_taken_for_weights(project):
    model = models.identity(models.tensor("location", []))
    model.graph.value_info.append(models.tensor("location", []))
    model.metadata_props.add(key="location", value="Berlin")
    project.write({"laggard.toml": "[defaults]\ndims = { bacth = 2 }\n" + CONFIG, "m.onnx": model})
    result = project.laggard("run")
    assert result.code == 0
    assert "no axis named 'bacth'" in result.output
