import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.project import CONFIG, ROOT

from bot import config, units
from bot.errors import UsageError


def cases(text):
    return config.expand(config.parse(text, "laggard.toml"))


def test_every_mistake_is_listed_at_once():
    text = """
        threshold = "3%"
        [defaults]
        threshold = 3
        [[benchmark]]
        name = "a"
        modle = "a.onnx"
        providers = ["cdua"]
        threads = 0
        limits = { p98 = "1 ms", peak_memory = "2 ms" }
        [[benchmark]]
        name = "a"
        model = "a.onnx"
        [[benchmark]]
        model = "b.onnx"
    """
    with pytest.raises(UsageError) as raised:
        cases(text)
    for expected in (
        "has 10 mistakes",
        "threshold: unknown key; put it under [defaults]",
        "defaults.threshold: 3 could mean 3% or 300%",
        "benchmark 'a'.modle: unknown key; did you mean 'model'?",
        "did you mean 'cuda'?",
        "threads: should be greater than or equal to 1",
        "limits: p98: unknown metric",
        "limits: peak_memory: cannot read '2 ms'",
        "benchmark 'a'.model: is required",
        "benchmark 'a'.name: is used 2 times",
        "benchmark #3.name: is required",
    ):
        assert expected in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "there is none"),
        ('[benchmark]\nname = "a"', "double brackets"),
        (CONFIG + "budget = 3%", "not valid TOML"),
        (CONFIG + "dims = " + "[" * 5000, "not valid TOML"),
        (CONFIG + 'limits = { p99 = "1,500 ms" }', "ambiguous"),
        (CONFIG + "".join(f"dims.a{i} = [1, 2, 3]\n" for i in range(30)), "past the limit"),
    ],
    ids=range(6),
)
def test_other_mistakes_name_their_cause(text, message):
    with pytest.raises(UsageError, match=message):
        cases(text)


@pytest.mark.parametrize("written", ["2.5%", "2.5 %", " 2,5\u00a0% ", "+2.50%"])
def test_percentages_as_people_type_them(written):
    assert units.parse(written, units.FRACTION) == pytest.approx(0.025)


@given(st.floats(1e-8, 1e3))
def test_a_shown_time_can_be_pasted_into_the_config(seconds):
    shown = units.show(seconds, units.SECONDS).replace(",", "")
    assert units.parse(shown, units.SECONDS) == pytest.approx(seconds, rel=0.006)


def test_defaults_merge_key_by_key_and_lists_sweep():
    defaults = '[defaults]\ndims = { a = 1, b = 2 }\nthresholds = { mean = "off", P50 = "9%" }\n'
    found = cases(
        defaults + CONFIG + 'providers = ["CPU", "CUDAExecutionProvider"]\ndims.b = [3, 4]'
    )
    assert [case.name for case in found] == [
        f"m[{p},b={b}]" for p in ("cpu", "cuda") for b in (3, 4)
    ]
    assert found[0].dims == {"a": 1, "b": 3}
    assert found[0].gate.thresholds == {
        "latency": 0.09,
        "peak_memory": 0.4,
        "load_time": 0.25,
        "first_run": 0.25,
    }


def test_a_file_from_notepad_reads_the_same(tmp_path):
    (tmp_path / "c.toml").write_text(CONFIG, encoding="utf-8-sig", newline="\r\n")
    assert config.read(tmp_path / "c.toml") == config.parse(CONFIG, "")


VALUES = ["1", "-1", "1.5", "nan", "true", '""', '"3%"', "[]", "[[1]]", '["a"]', "{}", "{ a = 1 }"]


@given(st.sampled_from(sorted(config.Benchmark.model_fields)), st.sampled_from(VALUES))
def test_any_value_is_accepted_or_named(key, value):
    try:
        assert cases(f"[defaults]\n{key} = {value}\n{CONFIG}")
    except UsageError as error:
        assert f"defaults.{key}" in str(error)


def test_the_manual_describes_every_key_and_its_examples_are_valid():
    manual = (ROOT / "docs/config.md").read_text()
    assert [key for key in config.Benchmark.model_fields if f"| `{key}` |" not in manual] == []
    pages = "".join(page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    examples = re.findall(r"```toml\n(.*?)```", pages, re.DOTALL)
    for text in examples + [file.read_text() for file in ROOT.glob("config/*.toml")]:
        assert cases(text)
