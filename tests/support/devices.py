"""Marks for the tests that `make gpu-test` runs."""

import device_work
import pytest

nvidia_only = pytest.mark.skipif(not device_work.HAS_NVIDIA, reason="there is no NVIDIA GPU")


def needs(kind):
    reason = device_work.missing(kind)
    return pytest.mark.skipif(bool(reason), reason=f"{kind}: {reason}")


def each(*kinds):
    return pytest.mark.parametrize("kind", [pytest.param(k, marks=needs(k)) for k in kinds])


def first_run(result):
    (evidence,) = result.data["evidence"]
    return evidence["alone"][0]
