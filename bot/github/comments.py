"""Pull requests and their comments, through PyGithub."""

import contextlib
from collections.abc import Iterator

import github
import requests
from github.IssueComment import IssueComment
from urllib3.util import Retry

from bot.errors import GitHubError


class Comments:
    def __init__(self, api_url: str, repository: str, token: str, author: str) -> None:
        # Never a POST, which PyGithub would repeat though it took effect, and so comment twice.
        retry = Retry(
            total=3,
            backoff_factor=1,
            allowed_methods=("GET", "PATCH"),
            status_forcelist=(500, 502, 503, 504),
            respect_retry_after_header=False,
            raise_on_status=False,
        )
        self._client = github.Github(
            auth=github.Auth.Token(token), base_url=api_url, per_page=100, retry=retry, lazy=True
        )
        self._repo = self._client.get_repo(repository)
        self._author = author

    def find(self, number: int, marker: str) -> IssueComment | None:
        """Anyone can copy the marker, so the author must match too."""
        with _explaining():
            marked = [
                comment
                for comment in self._repo.get_issue(number).get_comments()
                if comment.user and (comment.body or "").startswith(marker)
            ]
            ours = [comment for comment in marked if comment.user.login == self._author]
            if marked and not ours:
                login = self._token_owner()
                ours = [comment for comment in marked if comment.user.login == login]
        return next(iter(ours), None)

    def write(self, number: int, existing: IssueComment | None, body: str) -> str:
        """Returns the comment's address."""
        with _explaining():
            if existing is None:
                return self._repo.get_issue(number).create_comment(body).html_url
            if existing.body != body:
                existing.edit(body)
            return existing.html_url

    def merged_by(self, commit: str) -> int | None:
        """The pull request that brought a commit of the default branch."""
        with _explaining():
            pulls = self._repo.get_commit(commit).get_pulls()
            return next((pull.number for pull in pulls if pull.merged_at), None)

    def _token_owner(self) -> str | None:
        try:
            return self._client.get_user().login
        except github.GithubException as error:
            if error.status != 403:  # the answer to a token that is not a person's
                raise
            return None


@contextlib.contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except github.GithubException as error:
        refused = error.status in (403, 404) and not isinstance(
            error, github.RateLimitExceededException
        )
        remedy = (
            "Add `pull-requests: write` under `permissions:` in the workflow."
            if refused
            else "Run the job again."
        )
        said = error.data.get("message", "") if isinstance(error.data, dict) else ""
        raise GitHubError(f"GitHub answered {error.status} {said}. {remedy}") from None
    except requests.RequestException as error:
        raise GitHubError(
            f"Cannot reach GitHub ({type(error).__name__}). Run the job again."
        ) from None
