"""Requests through PyGithub, and a bounded wait when GitHub is down or busy."""

import functools
import random
import time
from collections.abc import Callable, Mapping
from typing import Any, Protocol

import github
import requests
from pydantic import TypeAdapter

from bot.errors import GitHubError, RefusedError

TIMEOUT, PATIENCE = 15, 180
PAUSES = (0.5, 1, 2, 4, 8, 8, 8, 8)
RATE_LIMIT_PAUSE = 60
PER_PAGE, MOST_PAGES = 100, 100

_adapter: Callable[[Any], TypeAdapter[Any]] = functools.cache(TypeAdapter)


class Clock(Protocol):
    def time(self) -> float: ...
    def sleep(self, seconds: float, /) -> None: ...


class OutageError(GitHubError):
    """May pass. A write that met it may still have taken effect."""

    def __init__(self, cause: str, pause: float = 0.0) -> None:
        super().__init__(f"{cause} Run the job again later.")
        self.pause = pause


class Api:
    """Paths start at the repository. `needs` is the permission to name if GitHub refuses."""

    def __init__(self, url: str, repository: str, token: str, clock: Clock = time) -> None:
        # PyGithub's retries would repeat a POST that took effect, and its pauses are for crawlers.
        self._requester = github.Github(
            auth=github.Auth.Token(token),
            base_url=url.rstrip("/"),
            timeout=TIMEOUT,
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester
        self._root, self.clock = f"/repos/{repository}/", clock
        self._patience: float = PATIENCE

    def persist[T](self, attempt: Callable[[], T]) -> T:
        """Starts over after an outage, so an attempt must look before it writes."""
        pauses = iter(PAUSES)
        while True:
            started = self.clock.time()
            try:
                return attempt()
            except OutageError as outage:
                usual = next(pauses, PATIENCE)
                pause = max(outage.pause, usual) + random.uniform(0, usual / 2)
                self._patience -= self.clock.time() - started + pause
                if self._patience < 0:
                    raise
                self.clock.sleep(pause)

    def get[T](self, path: str, kind: type[T], needs: str) -> T:
        return self._request("GET", path, kind, needs)[1]

    def pages[T](self, path: str, kind: type[list[T]], needs: str, **query: str) -> list[T]:
        found: list[T] = []
        for page in range(1, MOST_PAGES + 1):
            parameters = query | {"per_page": str(PER_PAGE), "page": str(page)}
            headers, items = self._request("GET", path, kind, needs, parameters=parameters)
            found += items
            if 'rel="next"' not in headers.get("link", ""):
                return found
        raise GitHubError(f"{path} has over {len(found):,} entries, too many to read.")

    def post[T](self, path: str, kind: type[T], needs: str, **fields: str) -> T:
        return self._request("POST", path, kind, needs, input=fields)[1]

    def patch(self, path: str, needs: str, **fields: str) -> None:
        self._request("PATCH", path, object, needs, input=fields)

    def delete(self, path: str, needs: str) -> None:
        self._request("DELETE", path, object, needs)

    def _request[T](
        self, verb: str, path: str, kind: type[T], needs: str, **options: Any
    ) -> tuple[Mapping[str, str], T]:
        address = path if path.startswith("/") else self._root + path
        try:
            headers, data = self._requester.requestJsonAndCheck(verb, address, **options)
            return headers, _adapter(kind).validate_python(data)
        except github.GithubException as error:
            raise self._explain(error, needs) from None
        except requests.RequestException as error:
            raise OutageError(f"Cannot reach GitHub ({type(error).__name__}).") from None
        except ValueError:
            raise OutageError(f"GitHub's reply to {verb} {path} cannot be read.") from None

    def _explain(self, error: github.GithubException, needs: str) -> GitHubError:
        headers, said = error.headers or {}, error.data if isinstance(error.data, dict) else {}
        cause = f"GitHub answered {error.status} {str(said.get('message', ''))[:200]}".rstrip(". ")
        if error.status in (403, 429):
            if headers.get("retry-after", "").isdecimal():
                return OutageError(f"{cause}.", int(headers["retry-after"]))
            reset = headers.get("x-ratelimit-reset", "")
            if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
                return OutageError(f"{cause}.", int(reset) - self.clock.time())
            if error.status == 429 or isinstance(error, github.RateLimitExceededException):
                return OutageError(f"{cause}.", RATE_LIMIT_PAUSE)
        if error.status >= 500:
            return OutageError(f"{cause}.")
        if error.status in (403, 404, 410):
            return RefusedError(f"{cause}. Add `{needs}` under `permissions:` in the workflow.")
        if error.status == 401:
            return GitHubError(f"{cause}. The token is wrong, or has expired in a long job.")
        return GitHubError(f"{cause}.")
