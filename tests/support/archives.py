"""Campaigns worth exporting, and exports as a test takes them apart."""

import io
import json
import random

from service.ledger.verifying import verify_file
from tests.support import random_chiliad, random_cyno, random_fading_suns
from tests.support.client import Member, expect

GENERATORS = {"cyno": random_cyno, "fading_suns": random_fading_suns, "chiliad": random_chiliad}


def export(member):
    response = member.request("GET", "/export")
    assert response.status_code == 200, response.text
    return response.content


def verify(data, checkpoint=None, **options):
    return verify_file(io.BytesIO(data), checkpoint, **options)


def send_import(server, data):
    return server.http.post("/api/v1/campaigns/import", content=data, headers=server.admin)


def imported(server, data):
    made = expect(send_import(server, data), 201)
    return Member(server, made["id"], made["token"])


def parsed(data):
    return [json.loads(line) for line in data.splitlines()]


def written(lines):
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


class Evening:
    """Random play by a GM and a player, with secrets, talk and corrections of every kind."""

    def __init__(self, server, ruleset, seed):
        self.rng, self.generator = random.Random(seed), GENERATORS[ruleset]
        self.gm = server.campaign(ruleset)
        self.player = self.gm.member("Player", "player")
        self.gm.do("configure", players_type_dice=True)
        first, second, *rest = self.generator.cast()
        self.own = first["id"]
        self.gm.do(**first, owner=self.player.id)
        self.gm.do(**second, visibility="concealed")
        self.cast = [self.gm.do(**command)["number"] for command in rest]
        self.played, self.corrections = [], []

    def play(self, turns):
        for _ in range(turns):
            sender, command = self._choose(self.gm.state())
            response = sender.send(command)
            assert response.status_code < 500, response.text
            if response.status_code == 201:
                made = self.corrections if command["type"] in ("undo", "amend") else self.played
                made.append(response.json()["number"])
        return self

    def _choose(self, state):
        rng, draw = self.rng, self.rng.random()
        if draw < 0.25 and self.played:
            return self.gm, self._correction(state)
        if draw < 0.35 and self.played:
            key, action = rng.choice(state["combatants"])["id"], rng.choice(self.played)
            veil = rng.choice(["open", "open", "concealed", "hidden"])
            return self.gm, rng.choice(
                [
                    {"type": "set_visibility", "combatant": key, "visibility": veil},
                    {"type": "reveal", "action": action},
                    {"type": "dispute", "action": action, "reason": "That die was cocked"},
                    {"type": "resolve_dispute", "dispute": action, "outcome": "upheld"}
                    | {"reason": "It lay flat"},
                    {"type": "bookmark", "name": f"Scene {action}"},
                ]
            )
        command = self._command(state) | {"nonce": f"n{rng.getrandbits(32)}"}
        command["visibility"] = rng.choice(["table"] * 6 + ["private", "gm"])
        by_player = command.get("attacker") == self.own and self.player is not None
        return self.player if by_player else self.gm, command

    def _command(self, state):
        if self.rng.random() < 0.1:
            return {"type": "roll", "expression": "3d6+1"}
        return self.generator.command(self.rng, state)

    def _correction(self, state):
        rng, action = self.rng, self.rng.choice(self.played)
        ways = [
            {"type": "undo", "action": action},
            {"type": "undo", "action": rng.choice(self.corrections or self.played)},
            {"type": "undo", "since": max(self.played[0], state["version"] - 2)},
            {"type": "amend", "action": action, "command": self._command(state)},
            {"type": "amend", "action": action, "insert": [self._command(state)]},
        ]
        later = rng.choice(["replay", "replay", "keep"])
        return rng.choice(ways) | {"reason": "Mistaken ruling", "later": later, "void": True}
