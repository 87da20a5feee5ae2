"""GitHub failing, and jobs racing."""

import heapq
import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.publishing import InstantClock, clean, finish, push, report, slower
from support.rest import BOT

from bot.publish.github import api
from bot.publish.markdown import marker

DOWN = 502, {"message": "Server Error"}
SECONDARY = {"message": "You have exceeded a secondary rate limit."}


def primary_limit(reset):
    headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(reset))}
    return 403, {"message": "API rate limit exceeded for installation"}, headers


def once(github, failing_verb, reply):
    replies = [reply]
    github.meddle = lambda verb, _, serve: (
        replies.pop() if verb == failing_verb and replies else serve()
    )


@pytest.mark.parametrize(
    ("reply", "least"),
    [
        ((429, {}, {"Retry-After": "30"}), 30),
        ((429, {}), 60),
        ((403, SECONDARY), 60),
        (primary_limit(100), 100),
        ((502, b"<html>Unicorn!</html>"), 0.5),
    ],
)
def test_it_waits_as_long_as_github_asks(github, reply, least):
    once(github, "POST", reply)
    clock = InstantClock()
    assert push(github, report(slower()), clock=clock).address
    assert least <= clock.now < least + 1


@pytest.mark.parametrize("reply", [DOWN, None, (403, SECONDARY), primary_limit(3600)])
def test_the_wait_is_bounded_and_the_verdict_stays(github, reply):
    github.meddle, clock = lambda *_: reply, InstantClock()
    review = push(github, report(slower()), clock=clock)
    assert (review.report.exit_code, clock.now <= api.PATIENCE) == (1, True)
    assert "Run the job again" in str(review.errors[0])


def test_a_post_that_timed_out_after_taking_effect_is_not_repeated(github, monkeypatch):
    monkeypatch.setattr(api, "TIMEOUT", 1)
    finished = threading.Event()

    def meddle(verb, path, serve):
        reply = serve()
        if verb == "POST" and "comments" in path:
            finished.wait()
        return reply

    github.meddle = meddle
    review = push(github, report(slower()))
    finished.set()
    assert review.address
    assert github.calls.count(("POST", "/repos/o/r/issues/1/comments")) == 1


def test_a_missing_permission_names_its_line(hub):
    hub.denied = {"statuses"}
    assert "Add `statuses: write` under" in push(hub, report(slower())).warnings[0]
    hub.denied = {"pull-requests"}
    assert "Add `pull-requests: write` under" in str(push(hub, report(slower("n"))).errors[0])


def test_a_comment_deleted_just_before_its_edit_is_posted_again(hub):
    push(hub, report(slower()))
    hub.meddle = lambda verb, _, serve: (verb == "PATCH" and hub.posts.clear()) or serve()
    assert push(hub, report(slower("n"))).errors == []
    assert "`n`" in hub.bodies(1)[0]


def test_an_older_edit_that_lands_just_after_a_newer_one_is_undone(github):
    push(github, report(slower("older")))
    late = [dict(github.at(1)[0])]

    class Racing(InstantClock):
        def sleep(self, seconds):
            if late and seconds >= 1:
                github.at(1)[0].update(late.pop())

    finish(github, report(slower("newer")), run=2, clock=Racing())
    assert (late, "`newer`" in github.bodies(1)[0]) == ([], True)


def test_a_clean_push_edits_without_waiting(github):
    push(github, report(slower()))
    push(github, report(clean(), head="c"), run=2, clock=(clock := InstantClock()), is_first=True)
    assert (clock.now, "Resolved" in github.bodies(1)[0]) == (0, True)


def test_an_older_run_does_not_speak_after_a_newer_clean_one(github):
    push(github, report(clean(), head="c"), run=2)
    assert finish(github, report(slower()), run=1).address is None


class Timeline:
    """Runs actors one at a time, in the order of a simulated clock."""

    def __init__(self):
        self.now, self._waiting, self._order = 0.0, [], itertools.count()

    def time(self):
        return self.now

    def sleep(self, seconds):
        turn = self._enqueue(self.now + seconds)
        self._advance()
        turn.wait()

    def run(self, actors):
        def act(turn, actor):
            turn.wait()
            try:
                return actor()
            finally:
                self._advance()

        with ThreadPoolExecutor(len(actors)) as pool:
            results = [pool.submit(act, self._enqueue(start), actor) for start, actor in actors]
            self._advance()
        return [result.result() for result in results]

    def _enqueue(self, time):
        heapq.heappush(self._waiting, (time, next(self._order), turn := threading.Event()))
        return turn

    def _advance(self):
        if self._waiting:
            self.now, _, turn = heapq.heappop(self._waiting)
            turn.set()


def faults(chance, timeline):
    """Each request takes time, and a few fail, before or after their effect."""
    left = {"errors": chance.randint(0, 6), "limits": chance.randint(0, 1)}

    def meddle(_verb, _path, serve):
        timeline.sleep(chance.uniform(0.02, 0.2))
        if left["limits"] and chance.random() < 0.1:
            left["limits"] -= 1
            limits = [(429, {}, {"Retry-After": "5"}), (403, SECONDARY)]
            return chance.choice([*limits, primary_limit(timeline.now + 20)])
        fails = left["errors"] and chance.random() < 0.25
        left["errors"] -= bool(fails)
        reply = serve() if not fails or chance.random() < 0.6 else None
        if fails:
            reply = chance.choice([DOWN, (503, b"<html>"), None])
        timeline.sleep(chance.uniform(0.02, 0.2) if reply else api.TIMEOUT)
        return reply

    return meddle


def play(github, seed):
    """Runs of one pull request finish in any order, often at once. Returns their reports."""
    chance, timeline, actors, results = random.Random(seed), Timeline(), [], []
    random.seed(seed)
    github.reset()
    github.meddle = faults(chance, timeline)
    github.add_comment(1, marker.write(marker.start("laggard.toml", ""), marker.State((9, 9))), "x")
    for _ in range(chance.choice([0] * 9 + [300])):
        github.add_comment(1, "a remark", "someone")
    pushed_at, head, is_slow = 0.0, "", False
    for run in range(1, chance.randint(2, 3) + 1):
        pushed_at += chance.choice([0.1, 0.1, 10])
        if not head or chance.random() < 0.5:  # or else a label or a rerun started it
            head, is_slow = str(run), chance.random() < 0.7
        result = report(slower(change=run / 10) if is_slow else clean(), head=head)
        results.append(result)
        actors.append((pushed_at, lambda result=result: github.open_pull(1, result.head)))
        start = pushed_at + chance.choice([2, 2, 12]) + chance.uniform(0, 0.4)
        actors.append((start, lambda r=result, n=run: finish(github, r, n, clock=timeline)))

    def delete_ours():
        for post in github.at(1):
            if post["user"]["login"] == BOT:
                del github.posts[post["id"]]

    if chance.random() < 0.3:
        actors.append((chance.uniform(0, start), delete_ours))
    reviews = filter(None, timeline.run(actors))
    assert [review.errors for review in reviews] == [[]] * len(results), seed
    assert timeline.now < start + api.PATIENCE, seed
    return results


def check(github, seed):
    results = play(github, seed)
    ours = [post["body"] for post in github.at(1) if post["user"]["login"] == BOT]
    if results[-1].alerts:
        assert len(ours) == 1, seed
        assert f"is {len(results)}0% slower" in ours[0], seed
    else:
        assert len(ours) <= 1, seed
        assert all("✅ Resolved" in body for body in ours), seed
    states = {s["state"] for s in github.statuses if s["commit"] == results[-1].head}
    assert states == {"failure" if results[-1].alerts else "success"}, seed


def test_faults_leave_one_comment_with_the_newest_result(hub):
    for seed in range(200, 210):
        check(hub, seed)


@pytest.mark.system
def test_200_fault_sequences(github):
    for seed in range(200):
        check(github, seed)
