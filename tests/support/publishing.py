"""Reports made by hand, and their way to the loopback GitHub."""

from dataclasses import dataclass

from bot.publish.github.api import Api
from bot.publish.github.events import PullRequest, Run
from bot.publish.github.repository import Repository
from bot.publish.pull_request import PullPublisher
from bot.results.evidence import Machine
from bot.results.findings import Finding, Verdict
from bot.results.report import Report
from support.github import TOKEN
from support.rest import BOT

MACHINE = Machine("Linux", "cpu", 2, 10**9, [])
RUN_URL = "https://github.example/o/r/actions/runs/1"


@dataclass
class InstantClock:
    now: float = 0.0

    def time(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


def slower(name="m", change=0.12, metric="latency", **more):
    values = {"base": 0.0041, "head": 0.0041 * (1 + change), "threshold": 0.05} | more
    interval = change - 0.02, change + 0.02
    return Finding(name, metric, Verdict.SLOWER, change, interval, True, **values)


def clean(name="m"):
    return Finding(name, "latency", Verdict.UNCHANGED, 0.0, (0.0, 0.0))


def report(*findings, config="laggard.toml", head="b", **more):
    return Report(config, "a" * 40, head * 40, MACHINE, list(findings), [], [], [], **more)


def repository(github, clock=None):
    return Repository(Api(github.api_url, "o/r", TOKEN, clock or InstantClock()), BOT)


def finish(github, result, run=1, job="", clock=None, is_first=False, **options):
    """A run publishes its report on pull request 1."""
    sides = PullRequest(result.head, result.base, result.head, 1, **options)
    publisher = PullPublisher(
        repository(github, clock), sides, Run(job, (run, 1), RUN_URL, is_first), result
    )
    publisher.comment()
    publisher.set_status(fails_on_slowdown=True)
    return publisher


def push(github, result, **options):
    github.open_pull(1, result.head)
    return finish(github, result, **options)
