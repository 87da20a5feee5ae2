import json
import math
import random
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support.project import Project

from bot import git
from bot.history.store.branch import DataBranch
from bot.publish.dashboard.build import web_address
from bot.results.evidence import Machine
from bot.results.findings import Verdict
from bot.results.records import Alert, Record, Shape, State, StoredCase

HOSTILE = '<img src=x onerror="document.title=1"></script>&#__proto__\u2028x'
CPU, GPU = "CPUExecutionProvider", "CUDAExecutionProvider"
STORIES = {  # provider, the slow commits, and what became of them
    "encoder": (CPU, range(12, 30), State.OPEN),
    "decoder": (GPU, range(8, 20), State.FIXED),
    HOSTILE: (CPU, range(15, 30), State.ACCEPTED),
}


def record(commits, number, rng):
    cases, alerts = {}, []
    for name, (provider, slow, state) in STORIES.items():
        change = round(0.12 * (number in slow) + rng.gauss(0, 0.006), 4)
        values = {"latency": 0.004 * (1 + change) * rng.gauss(1, 0.04), "peak_memory": 5e7}
        changes = {"latency": (change, change - 0.01, change + 0.01)}
        segment, levels = "new" if number > 24 else "old", {"latency": 0.0}
        cases[name] = StoredCase(
            Verdict.UNCHANGED, commits[0], "1", values, changes, segment, levels, False, provider
        )
        if number in (slow.start, slow.stop):
            now = State.OPEN if state is State.FIXED and number == slow.start else state
            places = commits[slow.start - 1], *[commits[slow.start]] * 3, commits[number]
            why = (
                None,
                "",
                "6 new `Transpose` nodes add 0.4 ms.",
                ((HOSTILE, "Transpose", 0.0004),),
            )
            alerts.append(Alert(name, "latency", *places, 0.12, Shape.STEP, now, segment, 0, *why))
    if number < 5:
        cases["dropped"] = cases["encoder"]
        places = commits[2], *[commits[3]] * 4
        alerts += [Alert("dropped", "latency", *places, 0.2, Shape.STEP, State.OPEN, "old")] * (
            number == 3
        )
    cases["broken"] = (
        cases["encoder"] if number < 29 else StoredCase(Verdict.FAILED, None, "", {}, {})
    )
    machine = Machine("Linux", HOSTILE if number > 24 else "EPYC", 8, 1, [])
    return Record(commits[number], "laggard.toml", "", machine, cases, alerts)


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("history") / "project")
    entry = "[[benchmark]]\nname = {}\nmodel = 'm.onnx'\n"
    project.write(
        {
            "laggard.toml": "\ufeff"
            + "".join(entry.format(json.dumps(n)) for n in [*STORIES, "broken"])
        }
    )
    project.git("add", "-A")
    for number in range(30):
        subject = f"Change {number} {HOSTILE * (number == 15)} (#{100 + number})"
        project.git("commit", "--allow-empty", "-m", subject)
    commits, rng = project.git("rev-list", "--reverse", "HEAD").split(), random.Random(0)
    remote = project.add_remote(project.path.with_name("remote.git"))
    branch = DataBranch(git.Repo(project.path), project.path.with_name("scratch"))
    branch.add(*(record(commits, number, rng) for number in range(1, 30)))
    address = "https://user:secret@example.com/o/r.git"
    project.git("config", f"url.file://{remote.path}.insteadOf", address)
    project.git("remote", "set-url", "origin", address)
    return project, commits


@pytest.fixture(scope="module")
def site(history):
    project, _ = history
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("GITHUB_EVENT_PATH", raising=False)
        assert project.laggard("dashboard").code == 0
    return project.path / "laggard-site"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, site):
    opened, faults = browser.new_context(offline=True).new_page(), []
    opened.on("pageerror", lambda error: faults.append(error))
    opened.on("console", lambda line: line.type == "error" and faults.append(line.text))
    opened.on("request", lambda asked: asked.url.startswith("http") and faults.append(asked.url))
    expect.set_options(timeout=30_000)
    opened.goto((site / "index.html").as_uri())
    yield opened
    opened.context.close()
    assert faults == []


@pytest.mark.system
def test_the_first_screen_says_what_got_slower_when_and_whether_it_is_fixed(page, history):
    _, commits = history
    expect(page.locator("h1")).to_have_text("1 slowdown is not fixed, and 1 benchmark failed")
    first, _, last, removed = page.locator(".alert").all()
    expect(first).to_contain_text(f"encoder became 12% slower at {commits[12][:7]} in #112")
    expect(last).to_contain_text(f"Fixed by {commits[20][:7]}")
    expect(removed.locator(".state")).to_have_text("Removed")
    expect(page.get_by_role("row", name="broken")).to_contain_text("Failed")
    link = first.get_by_role("link", name="#112")
    expect(link).to_have_attribute("href", "https://example.com/o/r/pull/112")


@pytest.mark.system
def test_a_filtered_view_has_its_own_address(page):
    page.get_by_label("Provider").select_option("CUDA")
    page.get_by_label("Search").fill("CODER")
    page.reload()
    expect(page.locator("#benchmarks tbody tr")).to_have_count(1)
    expect(page.locator("#benchmarks tbody")).to_contain_text("decoder")


@pytest.mark.system
def test_a_runner_or_a_metric_shows_only_its_own_results(page):
    row = page.get_by_role("row", name="decoder")
    latest = row.locator(".number").text_content()
    page.get_by_label("Runner").select_option("EPYC, 8 CPUs")
    expect(row.locator(".number")).not_to_have_text(latest)
    expect(row).to_contain_text("Fixed")
    page.get_by_label("Metric").select_option("peak_memory")
    expect(row).not_to_contain_text("Fixed")
    page.get_by_label("Metric").select_option("latency")
    page.get_by_label("Runner").select_option(index=2)
    expect(row).not_to_contain_text("Fixed")


@pytest.mark.system
def test_an_alert_opens_at_its_commit_and_a_click_holds_another(page, history):
    _, commits = history
    page.locator("#alerts").get_by_role("link", name="encoder").click()
    readout = page.locator("#readout p").first
    expect(readout).to_contain_text(commits[12][:7])
    box = page.locator("#chart").bounding_box()
    page.mouse.move(x := box["x"] + box["width"] * 0.8, y := box["y"] + 150, steps=5)
    expect(readout).not_to_contain_text(commits[12][:7])
    page.mouse.click(x, y)
    expect(page).not_to_have_url(re.compile(commits[12][:12]))
    chosen = readout.text_content()
    page.mouse.move(box["x"] + 70, box["y"] + box["height"] + 20, steps=20)
    expect(readout).to_have_text(chosen)
    page.reload()
    expect(readout).to_have_text(chosen)


@pytest.mark.system
def test_the_way_back_keeps_the_search_and_the_place(page):
    page.set_viewport_size({"width": 800, "height": 300})
    page.get_by_label("Search").fill("coder")
    (
        link := page.locator("#benchmarks").get_by_role("link", name="encoder")
    ).scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    link.click()
    page.get_by_role("link", name="All benchmarks").click()
    expect(page.locator("#benchmarks tbody tr")).to_have_count(2)
    assert page.evaluate("scrollY") == place > 0


@pytest.mark.system
def test_a_chart_is_read_and_zoomed_by_keyboard(page, history):
    _, commits = history
    page.locator("#benchmarks").get_by_role("link", name="encoder").press("Enter")
    expect(page.locator("#readout")).to_contain_text(commits[29][:7])
    expect(page.locator(".legendtext")).to_have_text(["Confirmed", "New runner or definition"])
    for key in ("ArrowLeft", "+"):
        page.locator("#chart").press(key)
    expect(page.locator("#readout")).to_contain_text(f"against the control {commits[0][:7]}")
    expect(page.locator("#readout")).to_contain_text("Change 28")
    shown = page.evaluate("byId('chart').layout.xaxis.range")
    page.reload()
    expect(page.get_by_role("button", name="All")).to_be_visible()
    assert page.evaluate("byId('chart').layout.xaxis.range") == shown
    assert math.ceil(shown[0]) > 10


@pytest.mark.system
def test_hostile_names_stay_text_and_fit_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    fits = "document.documentElement.scrollWidth <= innerWidth"
    assert page.evaluate(fits)
    page.locator("#benchmarks").get_by_role("link", name="onerror").click()
    expect(page.get_by_role("button", name="All")).to_be_visible()
    assert page.locator("#detail h1").text_content() == HOSTILE
    assert page.locator("#detail tbody td").first.text_content() == HOSTILE
    assert page.locator("img").count() == 0
    assert page.evaluate(fits)


def test_the_site_holds_no_login(site):
    assert b"secret" not in (site / "laggard-data/index.js").read_bytes()


@pytest.mark.parametrize(
    ("remote", "address"),
    [
        ("git@github.com:o/r.git", "https://github.com/o/r"),
        ("ssh://git@example.com:2222/o/r.js", "https://example.com/o/r.js"),
        ("https://a:b@c@example.com:8443/o/r/", "https://example.com:8443/o/r"),
        ("/srv/o/r", ""),
        ("javascript://example.com/o/r", ""),
    ],
)
def test_links_lead_to_the_repository(remote, address):
    assert web_address(remote) == address


def test_a_private_repository_is_refused_in_a_workflow(history, tmp_path, monkeypatch):
    (event := tmp_path / "event.json").write_text(json.dumps({"repository": {"private": True}}))
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(event))
    assert history[0].laggard("dashboard", tmp_path / "site").code == 2
    assert not (tmp_path / "site").exists()
    assert history[0].laggard("dashboard", tmp_path / "site", "--allow-private").code == 0


def test_other_files_are_not_overwritten(history, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    (tmp_path / "laggard-data").mkdir()
    assert history[0].laggard("dashboard", tmp_path, "--allow-private").code == 2
    assert (tmp_path / "index.html").read_text() == "mine"
