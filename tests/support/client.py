"""The API as a test uses it."""

import httpx

from tests.support.postgres import fetch_value

ADMIN_TOKEN = "admin-token-for-tests"


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def expect(response, status):
    assert response.status_code == status, response.text
    return response.json() if response.content else None


class Server:
    def __init__(self, url, database_url=None, admin_token=ADMIN_TOKEN, app=None):
        self.url, self.database_url, self.app = url, database_url, app
        self.admin = bearer(admin_token)
        self.http = httpx.Client(base_url=url, timeout=60, trust_env=False)

    def campaign(self, ruleset, name="Test campaign"):
        """A new campaign, as its first GM."""
        body = {"name": name, "ruleset": ruleset}
        made = expect(self.http.post("/api/v1/campaigns", json=body, headers=self.admin), 201)
        return Member(self, made["id"], made["token"], "m1")

    def sql(self, statement):
        return fetch_value(self.database_url, statement)


class Member:
    def __init__(self, server, campaign, token, id=None):
        self.server, self.campaign, self.token, self.id = server, campaign, token, id
        self.base = f"/api/v1/campaigns/{campaign}"

    def on(self, server):
        """The same member, through another server."""
        return Member(server, self.campaign, self.token, self.id)

    def request(self, method, path, headers=None, **options):
        headers = {**bearer(self.token), **(headers or {})}
        return self.server.http.request(method, self.base + path, headers=headers, **options)

    def get(self, path, status=200, **params):
        return expect(self.request("GET", path, params=params), status)

    def post(self, path, body=None, status=200, headers=None):
        return expect(self.request("POST", path, headers, json=body), status)

    def send(self, command, headers=None):
        return self.request("POST", "/actions", headers, json=command)

    def do(self, kind=None, /, *, status=201, headers=None, **given):
        """The action, or with another `status` the problem. `do(**command)` works too."""
        return expect(self.send({"type": kind, **given}, headers), status)

    def preview(self, kind=None, /, *, status=200, **given):
        return self.post("/previews", {"type": kind, **given}, status)

    def undo(self, action, **given):
        number = action["number"] if isinstance(action, dict) else action
        return self.do("undo", action=number, reason="Mistaken ruling", **given)

    def amend(self, action, **given):
        number = action["number"] if isinstance(action, dict) else action
        return self.do("amend", action=number, reason="Mistaken ruling", **given)

    def add(self, key, kind, *, owner=None, visibility="open", **sheet):
        return self.do(
            "add_combatant",
            id=key,
            name=key.title(),
            owner=owner,
            visibility=visibility,
            sheet={"kind": kind, **sheet},
        )

    def member(self, name, role):
        made = self.post("/members", {"name": name, "role": role}, 201)
        return Member(self.server, self.campaign, made["token"], made["id"])

    def state(self, **params):
        return self.get("/state", **params)

    def action(self, action):
        return self.get(f"/actions/{action['number'] if isinstance(action, dict) else action}")

    def log(self):
        actions = []
        while page := self.get("/actions", after=len(actions), limit=1000)["actions"]:
            actions += page
        return actions

    def __getitem__(self, path):
        """`gm["lynx.armor.ar.current"]`"""
        key, *steps = path.split(".")
        value = self.get(f"/combatants/{key}")
        for step in steps:
            value = value[step]
        return value
