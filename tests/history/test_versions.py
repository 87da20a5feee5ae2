"""What other releases wrote. Release b058916 wrote the folder of that name: never write it anew."""

import json
import subprocess
from dataclasses import asdict, replace
from pathlib import Path

import pytest
from support.project import Project

from bot import git
from bot.formats import report_file
from bot.history.store import record_file
from bot.history.store.branch import DataBranch
from bot.merge.files import merge
from bot.publish.markdown import summary
from bot.results.metrics import IN_FORMAT_1, METRICS

FIRST_RELEASE = Path(__file__).with_name("b058916")
REPORTS = ["compare.json", "record.json", "merged.json"]
HOSTILE = "@all <img src=x> `[red]\x1b[2J www.example.com #1 " + "x" * 10_000
LATER = {"later": [1, {"a": None}], "keeping": "as a method is named"}
TABLES = {"values", "changes", "control_levels", "cases", "trends", "reported"}


@pytest.fixture
def old(tmp_path):
    bundle, path = FIRST_RELEASE / "repository.bundle", tmp_path / "old"
    subprocess.run(["git", "clone", "-q", "-b", "main", bundle, path], check=True)
    project = Project(path)
    project.git("branch", "laggard-data", "origin/laggard-data")
    project.git("remote", "remove", "origin")
    return project


def written(name):
    return json.loads((FIRST_RELEASE / name).read_text())


def plain(item):
    return json.loads(json.dumps(asdict(item)))


def with_later_keys(node, is_table=False):
    """At every level, but where the keys are names."""
    if isinstance(node, list):
        return list(map(with_later_keys, node))
    if not isinstance(node, dict):
        return node
    inner = {k: v if k == "settings" else with_later_keys(v, k in TABLES) for k, v in node.items()}
    return inner if is_table or not node else inner | LATER


def with_keys_of(earlier, found):
    """What was found, without the keys that have been added since."""
    if isinstance(earlier, dict):
        return {key: with_keys_of(value, found[key]) for key, value in earlier.items()}
    if isinstance(earlier, list):
        return [with_keys_of(*both) for both in zip(earlier, found, strict=True)]
    return found


def with_metric(report, metric):
    def versioned(keys):
        is_later = keys.get("format") == 1 and json.dumps(metric) in json.dumps(keys)
        return keys | {"format": 2} if is_later else keys

    text = json.dumps(with_later_keys(report)).replace('"latency"', json.dumps(metric))
    return json.loads(text, object_hook=versioned)


def test_the_first_releases_branch_opens_whole(old, tmp_path):
    branch = DataBranch(git.Repo(old.path), tmp_path / "data")
    branch.fetch()
    read = list(branch.read(sorted(old.git("rev-list", "main").split())))
    assert ([plain(each) for each in read], branch.notes) == (old.records(), [])
    assert {"open", "fixed"} <= {alert.state for each in read for alert in each.alerts}
    tip = old.git("rev-parse", "laggard-data")
    branch.add(*(each.record() for each in read))  # other bytes would be other files
    assert old.git("rev-parse", "laggard-data") == tip
    assert old.laggard("replay").data == written("replay.json")


@pytest.mark.parametrize("name", REPORTS)
def test_the_first_releases_reports_open_whole(name):
    report = report_file.load(FIRST_RELEASE / name)
    assert with_keys_of(written(name), plain(report)) == written(name)
    assert with_keys_of(written(name), json.loads(report_file.dump(report))) == written(name)


def test_only_a_metric_that_the_first_release_lacks_makes_format_2(monkeypatch):
    monkeypatch.setitem(METRICS, "new", METRICS["latency"])
    report = report_file.load(FIRST_RELEASE / "record.json")
    alerts = [replace(report.record.alerts[0], metric="new")]
    record = replace(report.record, alerts=alerts)
    assert json.loads(record_file.dump(record))["format"] == 2
    assert replace(report, record=record).format == replace(report, updates=alerts).format == 2
    assert replace(record, alerts=[]).format == 1
    assert len(IN_FORMAT_1) == 20


@pytest.mark.parametrize("name", REPORTS)
def test_a_later_report_is_shown_as_text_and_passed_on_whole(project, name):
    later = with_metric(written(name), HOSTILE)
    project.write({name: json.dumps(later)})
    shown = project.laggard("show", name)
    assert (shown.code, with_keys_of(later, shown.data)) == (0, later)
    body = summary.render(report_file.load(project.path / name), summary.COMMENT_BYTES)
    for text in shown.output, body:
        assert "all img src x red 2J www example com 1 xx" in text
        assert not any(live in text for live in ("@all", "<img", "\x1b", "x" * 61))


def test_a_merge_keeps_what_it_does_not_know(tmp_path):
    later = with_metric(written("compare.json"), "quality")
    for runner in "ab":
        job = later["job"] | {"runner": runner}
        (tmp_path / f"{runner}.json").write_text(json.dumps(later | {"job": job, "own": runner}))
    merged = json.loads(report_file.dump(merge([tmp_path])))
    assert {(part["job"]["runner"], part["own"]) for part in merged["sources"]} == {
        ("a", "a"),
        ("b", "b"),
    }
    for key in "findings", "measurements", "evidence":
        both = [
            item | {"benchmark": f"{item['benchmark']} (on {runner})"}
            for runner in "ab"
            for item in later[key]
        ]
        assert with_keys_of(both, merged[key]) == both


def test_a_later_metric_is_pooled_from_its_stated_values(tmp_path):
    run = with_metric(written("compare.json"), "quality") | {"base": None, "findings": []}
    for value in 1, 3:
        alone = [{"samples": [value], "waits": [0]}]
        measured = {"benchmark": "m", "metric": "quality", "value": value, "unit": "dB", **LATER}
        own = {"evidence": [{"benchmark": "m", "alone": alone}], "measurements": [measured]}
        (tmp_path / f"{value}.json").write_text(json.dumps(run | own))
    pooled = json.loads(report_file.dump(merge([tmp_path])))
    assert measured | {"value": 2} in pooled["measurements"]


@pytest.mark.parametrize("metric", [HOSTILE, ""], ids=["hostile", "empty"])
def test_a_later_record_is_stored_drawn_and_carried_but_not_judged(old, metric):
    later = with_metric(written("record.json"), metric)
    # Whichever way is better, the value and the limit must not pass for a fix.
    (alert,) = later["record"]["alerts"]
    alert["limit"] = 1e9
    imported = later["record"]["cases"]["parse[small]"] | {"segment": "imported"}
    later["record"]["cases"]["old"] = imported | {"values": {metric: -5.0}}
    old.write({"../later.json": json.dumps(later)})
    assert old.laggard("publish", "../later.json").code == 0
    (stored,) = [record for record in old.records() if record["format"] == 2]
    assert (stored["alerts"], stored["later"]) == ([alert], [LATER["later"]] * 2)
    assert stored["values"][metric] == [0.015, -5.0]

    assert old.laggard("replay").data == written("replay.json")
    assert "damaged" not in old.laggard("dashboard", "../site", "--allow-private").output
    index = (old.path / "../site/laggard-data/index.js").read_text().partition(" = ")[2]
    title = json.loads(index.removesuffix(";\n"))["metrics"][metric]["title"]
    assert title.replace(" ", "").isalnum()

    old.commit()
    result = old.laggard("record", "--only", "parse")
    assert (result.code, result.data["updates"], result.data["record"]["format"]) == (0, [], 2)
    assert alert | {"cause": ""} in result.data["record"]["alerts"]
