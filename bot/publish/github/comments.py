"""Keeps exactly one comment of ours in a place, whatever fails and whoever else is writing."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass

from bot.errors import RefusedError
from bot.publish.github.api import Api, OutageError

Revise = Callable[[list[str]], str | None]
"""From the bodies that are there to the one wanted, or None to leave things as they are."""

ROUNDS = 6
SETTLING = 1.0
"""Edits cannot be conditional. In this many seconds, a job that read before ours has written."""


@dataclass(frozen=True)
class User:
    login: str


@dataclass(frozen=True)
class Post:
    id: int
    html_url: str
    body: str | None = None
    user: User | None = None
    number: int = 0


@dataclass
class Thread:
    """The comments of a pull request or a commit."""

    api: Api
    author: str
    path: str
    item: str
    """The path of one post, as a format."""
    needs: str

    def ours(self, marker: str) -> list[Post]:
        """Oldest first. Anyone can copy the marker, so the author must match too."""
        marked = [post for post in self._list() if (post.body or "").startswith(marker)]
        if marked and all(post.user != User(self.author) for post in marked):
            self._identify()
        return sorted((p for p in marked if p.user == User(self.author)), key=lambda p: p.id)

    def keep_one(self, marker: str, revise: Revise, has_rivals: bool = True) -> str | None:
        """The comment's address. `revise` is asked after each write, until it wants no change."""
        return self.api.persist(lambda: self._converge(marker, revise, has_rivals))

    def _converge(self, marker: str, revise: Revise, has_rivals: bool) -> str | None:
        created, refused = None, dict[int, RefusedError]()
        for _ in range(ROUNDS):
            posts = self.ours(marker) or ([created] if created else [])  # a list can lag
            bodies = [(post.body or "").strip() for post in posts]
            if (wanted := revise(bodies)) is None:
                return None
            if bodies == [wanted]:
                return posts[0].html_url
            if not posts:
                created = self._create(wanted)
                self.author = created.user.login if created.user else self.author
                continue
            if posts[0].id in refused:
                raise refused[posts[0].id]
            try:
                self._replace(posts, wanted if bodies[0] != wanted else None, has_rivals)
            except RefusedError as error:  # or it has just been deleted, as the next list will show
                created, refused[posts[0].id] = None, error
        raise OutageError("Other jobs kept changing the comment.")

    def _replace(self, posts: list[Post], body: str | None, has_rivals: bool) -> None:
        if body:
            self.api.patch(self.item.format(posts[0]), self.needs, body=body)
            self.api.clock.sleep(SETTLING if has_rivals else 0)
        for duplicate in posts[1:]:
            with contextlib.suppress(RefusedError):  # the other job was quicker
                self._remove(duplicate)

    def _identify(self) -> None:
        with contextlib.suppress(RefusedError):  # the answer to a token that is not a person's
            self.author = self.api.get("/user", User, self.needs).login

    def _list(self) -> list[Post]:
        return self.api.pages(self.path, list[Post], self.needs)

    def _create(self, body: str) -> Post:
        return self.api.post(self.path, Post, self.needs, body=body)

    def _remove(self, post: Post) -> None:
        self.api.delete(self.item.format(post), self.needs)


@dataclass
class Issues(Thread):
    """The repository's issues, each standing for a comment."""

    title: str

    def _list(self) -> list[Post]:
        self._identify()
        return self.api.pages(self.path, list[Post], self.needs, state="all", creator=self.author)

    def _create(self, body: str) -> Post:
        return self.api.post(self.path, Post, self.needs, title=self.title, body=body)

    def _remove(self, post: Post) -> None:
        self.api.patch(self.item.format(post), self.needs, state="closed", body="A duplicate.")
