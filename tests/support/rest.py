"""The state of the repository o/r, and the routes that read and change it."""

import itertools
import re

BOT = "github-actions[bot]"
REFUSED = 403, {"message": "Resource not accessible by integration"}
MISSING = 404, {"message": "Not Found"}
TOO_LONG = 422, {"message": "Validation Failed", "documentation_url": "https://docs.github.com"}
ROUTES = []


def route(pattern, writes=None):
    def register(method):
        verb, path = pattern.split()
        path = path if path.startswith("/") else f"/repos/o/r/{path}"
        ROUTES.append((re.compile(f"{verb} {path.replace('*', '([0-9a-f]+)')}"), writes, method))
        return method

    return register


class Rest:
    def __init__(self, site):
        self._site = site
        self.reset()

    def reset(self):
        self.posts, self.pulls, self.events, self.statuses = {}, {}, {}, []
        self.brought, self.parents = {}, {}
        self.denied, self.login, self._ids = set(), BOT, itertools.count(1000)

    def open_pull(self, number, head, owner="o", base="main"):
        new = {"number": number, "state": "open", "labels": [], "base": {"sha": "0", "ref": base}}
        tip = {"sha": head, "ref": f"pull-{number}", "label": f"{owner}:pull-{number}"}
        self.pulls.setdefault(number, new)["head"] = tip

    def merge(self, number, *commits, base="main"):
        if number not in self.pulls:
            self.open_pull(number, commits[-1], base=base)
        self.pulls[number] |= {"state": "closed", "merged_at": f"2027-01-{number:02}T00:00:00Z"}
        for commit in commits:
            self.brought.setdefault(commit, []).insert(0, number)

    def label(self, number, name="perf-accepted", event="labeled"):
        others = [label for label in self.pulls[number]["labels"] if label["name"] != name]
        self.pulls[number]["labels"] = others + [{"name": name}] * (event == "labeled")
        change = {"id": next(self._ids), "event": event, "label": {"name": name}}
        self.events.setdefault(number, []).append(change | {"actor": {"login": "maintainer"}})

    def add_comment(self, place, body, login):
        """`place` is a pull request's number, a commit, or "issues"."""
        identifier = next(self._ids)
        post = {"id": identifier, "body": body, "user": login and {"login": login}}
        post |= {"number": identifier} if place == "issues" else {}
        self.posts[identifier] = place, post | {"html_url": f"{self._site}/o/r/{identifier}"}
        return self.posts[identifier][1]

    def at(self, place):
        return [post for where, post in list(self.posts.values()) if where == place]

    def bodies(self, place):
        return [post["body"] for post in self.at(place)]

    @property
    def places(self):
        return [place for place, _ in self.posts.values()]

    def serve(self, verb, path, data):
        for pattern, writes, method in ROUTES:
            if found := pattern.fullmatch(f"{verb} {path}"):
                if writes in self.denied:
                    return REFUSED
                if len(data.get("body", "")) > 65_536 or len(data.get("title", "")) > 256:
                    return TOO_LONG
                return method(self, data, *found.groups())
        raise AssertionError(f"no route for {verb} {path}")

    @route("GET /user")
    def _user(self, _):
        user = {"login": self.login, "user_view_type": "private"}
        return REFUSED if self.login.endswith("[bot]") else (200, user)

    @route("GET pulls/*")
    def _pull(self, _, number):
        return 200, self.pulls[int(number)]

    @route("GET pulls")
    def _pulls(self, query):
        wanted = query["head"], query["state"]
        return 200, [p for p in self.pulls.values() if (p["head"]["label"], p["state"]) == wanted]

    @route("GET commits/*/pulls")
    def _pulls_of(self, _, commit):
        return 200, [self.pulls[number] for number in self.brought.get(commit, [])]

    @route("GET git/commits/*")
    def _commit(self, _, commit):
        parents = [{"sha": parent} for parent in self.parents.get(commit, [])]
        return (200, {"parents": parents}) if parents else MISSING

    @route("GET issues/*/events")
    def _events(self, _, number):
        return 200, self.events.get(int(number), [])

    @route("GET issues/*/comments")
    def _comments(self, _, number):
        return 200, self.at(int(number))

    @route("POST issues/*/comments", "pull-requests")
    def _comment(self, data, number):
        return 201, self.add_comment(int(number), data["body"], self.login)

    @route("GET commits/*/comments")
    def _commit_comments(self, _, commit):
        return 200, self.at(commit)

    @route("POST commits/*/comments", "commit comments")
    def _commit_comment(self, data, commit):
        return 201, self.add_comment(commit, data["body"], self.login)

    @route("GET issues")
    def _issues(self, query):
        return 200, [i for i in self.at("issues") if i["user"]["login"] == query["creator"]]

    @route("POST issues", "issues")
    def _issue(self, data):
        return 201, self.add_comment("issues", data["body"], self.login)

    @route("PATCH issues/comments/*", "pull-requests")
    @route("PATCH comments/*", "contents")
    @route("PATCH issues/*", "issues")
    def _edit(self, data, identifier):
        if int(identifier) not in self.posts:
            return MISSING
        self.posts[int(identifier)][1].update(data)
        return 200, self.posts[int(identifier)][1]

    @route("DELETE issues/comments/*", "pull-requests")
    @route("DELETE comments/*", "contents")
    def _delete(self, _, identifier):
        return (204, None) if self.posts.pop(int(identifier), None) else MISSING

    @route("POST statuses/*", "statuses")
    def _status(self, data, commit):
        if len(data["description"]) > 140 or max(data["description"]) > "\uffff":
            return TOO_LONG
        self.statuses.append(data | {"commit": commit})
        return 201, data
