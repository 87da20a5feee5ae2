"""A change to the config itself: to how a model is served, or to which cases there are."""

import pytest
from support.action import run
from support.served import M, model
from support.team import Team

pytestmark = pytest.mark.usefixtures("served")
NONE = 'optimization = "none"\n'
OTHER = '[[benchmark]]\nname = "other"\nmodel = "other.onnx"\n'
COMMAND = '[[benchmark]]\nname = "m"\ncommand = "run"\n'


@pytest.fixture
def compare(project):
    def compare(before, after, files=None, *options):
        base = project.commit({"laggard.toml": before, **model(), **model(file="other.onnx")})
        head = project.commit({"laggard.toml": after, **(files or {})})
        return project.laggard("compare", base, head, *options)

    return compare


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        (M, M + NONE, '`optimization` changed from "all" to "none"'),
        ("[defaults]\nthreads = 4\n" + M, M, "`threads` changed from 4 to 1"),
        (M, M + "provider_options.cpu.cost = 2", "`provider_options.cost` changed from unset to 2"),
        (COMMAND, COMMAND + "threads = 1", "`threads` changed from unset to 1"),
    ],
)
def test_each_side_is_served_in_its_own_way_and_the_edit_is_named(compare, before, after, cause):
    result = compare(before, after)
    assert (result.code, result.finding()["why"]) == (1, f"{cause}.")
    assert f"Likely cause for m: {cause.replace('`', '')}" in result.output


def test_an_edit_shows_from_a_checkout_of_the_base(project):
    base = project.commit({"laggard.toml": M, **model()})
    head = project.commit({"laggard.toml": M + NONE})
    project.git("checkout", base)
    assert project.laggard("compare", base, head).code == 1


def test_a_new_name_does_not_hide_an_edit(compare):
    assert compare(M, M.replace('"m"', '"n"') + NONE).verdicts() == {
        "m": "unchanged",
        "n": "slower",
    }


def test_a_base_whose_settings_cannot_run_borrows_the_heads(compare):
    result = compare(M + "provider_options.cpu.wrong = 1", M, model(2))
    assert (result.code, "both sides have the head's" in result.output) == (1, True)


@pytest.mark.parametrize(
    ("before", "after", "names"),
    [
        ("threads = 4", "threads = [1, 4]", ["m[threads=1]", "m[threads=4]"]),
        ("threads = [1, 4]", "threads = 1", ["m", "m[threads=4]"]),
        ("threads = [1, 4]", "threads = [1, 2]", [f"m[threads={n}]" for n in (1, 2, 4)]),
        ('providers = "openvino"', "", ["m", "m[openvino]"]),
    ],
)
def test_each_point_of_an_edited_sweep_is_compared_with_itself_once(compare, before, after, names):
    result = compare(M + before, M + after, model(1.001))
    assert (result.code, result.verdicts()) == (0, dict.fromkeys(names, "unchanged"))


@pytest.mark.parametrize(
    ("after", "options"),
    [(OTHER, ()), (OTHER, ("--only", "m")), (OTHER + 'former_names = "m"', ())],
)
def test_a_deleted_benchmark_is_still_measured(compare, after, options):
    result = compare(M + OTHER, after, model(2), *options)
    assert (result.code, result.verdicts()["m"]) == (1, "slower")


def test_a_dropped_size_is_measured_on_the_heads_model(compare):
    after = M.replace("m.onnx", "new.onnx") + "dims.batch = 1"
    result = compare(
        M + "dims.batch = [1, 8]", after, {"m.onnx": None, **model(2, file="new.onnx")}
    )
    assert result.verdicts() == {"m": "slower", "m[batch=8]": "slower"}


def test_a_benchmark_that_the_head_cannot_run_is_removed_and_no_pass_is_claimed(compare):
    result = compare(M + OTHER, OTHER, {"m.onnx": None})
    assert (result.code, result.verdicts()["m"]) == (0, "removed")
    assert result.output.startswith("m (removed) was not compared; 1 other case is no slower")


def test_a_deleted_benchmark_that_now_times_out_fails(compare):
    assert compare(M + OTHER, OTHER, model(2000)).code == 3


def test_one_shard_of_the_action_measures_a_deleted_benchmark(tmp_path, github):
    team = Team(tmp_path, github)
    team.push({"laggard.toml": M + OTHER, **model(), **model(file="other.onnx")})
    event = team.pull_request(1, {"laggard.toml": OTHER, **model(2)})
    slower = [run(team, event, shard=f"{n}/2").outputs["slower"] for n in (1, 2)]
    assert (sorted(slower), run(team, event, only="m").code) == (["0", "1"], 1)


def blamed(result):
    return [culprit["head"] for culprit in result.data["culprits"]]


def test_history_blames_each_edit_once_and_sees_it_undone(project):
    project.commit({"laggard.toml": M, **model()})
    project.laggard("record")
    for _ in range(2):
        edit = project.commit({"laggard.toml": M + NONE})
        project.commit()
        assert blamed(project.laggard("record")) == [edit]
        project.commit()
        assert project.laggard("record").code == 0
        project.commit({"laggard.toml": M})
        assert [a["state"] for a in project.laggard("record").data["updates"]] == ["fixed"]


def test_a_range_is_recorded_with_each_commits_settings_once(project):
    start = project.commit({"laggard.toml": M, **model()})
    _, edit, _ = (project.commit(files) for files in ({}, {"laggard.toml": M + NONE}, {}))
    project.laggard("record", f"{start}..")
    raised = {(a["first_slow"], a["raised_at"]) for r in project.records() for a in r["alerts"]}
    assert raised == {(edit, edit)}
    assert "already" in project.laggard("record", f"{start}..").output


def test_a_removed_benchmark_ends_on_the_default_branch(project):
    project.commit({"laggard.toml": M + OTHER, **model(), **model(file="other.onnx")})
    project.laggard("record")
    project.commit({"laggard.toml": OTHER, **model(2)})
    result = project.laggard("record")
    assert (result.code, list(result.verdicts())) == (0, ["other"])
