import json

import pytest

from bot.analysis import operators
from bot.formats import ort_profile


def test_warm_up_is_left_out_and_a_body_is_counted_once():
    def call(start, scale):
        nodes = [("branch", "If", 1, 10), ("inner", "Conv", 2, 8), ("after", "Relu", 20, 3)]
        return [{"name": "model_run", "ts": start}] + [
            {"cat": "Node", "name": f"{name}_kernel_time", "args": {"op_name": kind}}
            | {"ts": start + at * scale, "dur": duration * scale}
            for name, kind, at, duration in nodes
        ]

    times = ort_profile.node_times(json.dumps(call(0, 9) + call(1000, 1)), calls=1, mean=True)
    expected = {("If", "branch"): 2e-6, ("Conv", "inner"): 8e-6, ("Relu", "after"): 3e-6}
    assert times == pytest.approx(expected)


def test_renamed_nodes_do_not_hide_the_new_one():
    base = {("Conv", "a"): 50.0, ("Conv", "b"): 50.0}
    head = {("Conv", "x"): 50.0, ("Conv", "y"): 51.0, ("Transpose", "t"): 9.0}
    ranked = [(row.name, row.change) for row in operators.differences(base, head)]
    assert ranked == [("t", 9.0), ("x and 1 more", 1.0)]
    cause = operators.likely_cause(base, head, increase=10.0)
    assert (cause.op_type, cause.new_nodes, cause.share) == ("Transpose", 1, 0.9)


def test_no_cause_is_named_when_the_profile_explains_little():
    assert operators.likely_cause({("Conv", "a"): 50.0}, {("Conv", "a"): 51.0}, increase=10) is None
