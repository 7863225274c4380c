"""A small table of Cyno's Role-Play, with one combatant of each visibility."""

import re
from datetime import datetime
from typing import NamedTuple

from tests.support.client import Member, expect

_DIFFERS_ANYWAY = re.compile(r"\b[0-9a-f]{32,64}\b|\d{4}-\d\d-\d\d[T ][\d:.]+( to [\d: -]+)?")


class Skirmish(NamedTuple):
    gm: Member
    player: Member
    spectator: Member


def skirmish(server):
    gm = server.campaign("cyno")
    player, spectator = gm.member("Player", "player"), gm.member("Spectator", "spectator")
    gm.add("knight", "cyno", owner=player.id, dp=90, armor="leather", weapons=["club"])
    gm.add("raider", "cyno", dp=80, armor="chain mail", weapons=["battle axe"])
    gm.add("ogre", "cyno", visibility="concealed", dp=777, weapons=["club"])
    gm.add("lurker", "cyno", visibility="hidden", dp=666, weapons=["club"])
    return Skirmish(gm, player, spectator)


def attack(member, attacker, target, strike=None, **given):
    if strike is not None:
        given["dice"] = {"strike": [strike], **given.get("dice", {})}
    return member.do("cyno.attack", attacker=attacker, target=target, **given)


def damage(member, target, amount, **given):
    return member.do("cyno.damage", target=target, amount=amount, **given)


def roll(member, expression="d20", faces=None, **given):
    if faces is not None:
        given["dice"] = {"roll": faces}
    return member.do("roll", expression=expression, **given)


def numbers(actions):
    return [action["number"] for action in actions]


def find(member, path, /, **query):
    """Like `member.get`, for a query that may have a `status` of its own."""
    return expect(member.request("GET", path, params=query), 200)


def set_clock(monkeypatch, time):
    """For the actions that follow. It must be in the future: a log's time never runs backwards."""

    class Clock:
        @staticmethod
        def now(zone):
            return datetime.fromisoformat(time)

    monkeypatch.setattr("service.ledger.drafts.datetime", Clock)


class Twins:
    """Two campaigns that differ in their secrets alone, so a player must not tell them apart."""

    def __init__(self, server):
        self.one, self.other = _with_secrets(server, True), _with_secrets(server, False)

    def differences(self, paths):
        """The paths at which the players see a difference, and those at which the GMs do."""
        return tuple(
            [path for path in paths if _answer(one, path) != _answer(other, path)]
            for one, other in ((self.one.player, self.other.player), (self.one.gm, self.other.gm))
        )


def _answer(member, path):
    response = member.request("GET", path)
    assert response.status_code < 500, response.text
    return response.status_code, _DIFFERS_ANYWAY.sub("", response.text).replace(member.campaign, "")


def _with_secrets(server, first):
    gm = server.campaign("cyno")
    player, spectator = gm.member("Player", "player"), gm.member("Spectator", "spectator")
    hidden = "lurker" if first else "stalker"
    gm.add("knight", "cyno", owner=player.id, dp=90, weapons=["club"])
    gm.add("raider", "cyno", dp=80, weapons=["club"])
    armor = "leather" if first else None
    gm.add("ogre", "cyno", visibility="concealed", dp=700 + first, armor=armor)
    gm.add(hidden, "cyno", visibility="hidden", weapons=["club"])
    initiative = {"initiative:knight": [15], "initiative:raider": [9]}
    gm.do("start_encounter", sides={"red": ["knight"], "blue": ["raider"]}, dice=initiative)

    attack(gm, "knight", "ogre", 20, dice={"damage": [1 + first], "defense": [3 + first]})
    ambush = attack(gm, hidden, "knight", 12 + first, dice={"damage": [3]}, note=hidden)
    gm.do("dispute", action=ambush["number"], reason="A dragon" if first else "A wyvern")
    blind = roll(gm, faces=[20 if first else 1], visibility="gm", note="dragon" if first else "")
    if first:
        gm.undo(blind)
        roll(gm, faces=[7], visibility="gm")
        damage(gm, hidden, 2)
    else:
        gm.do("dispute", action=blind["number"], reason="Cocked")
        damage(gm, "ogre", 5, visibility="gm")
        roll(gm, "3d6", visibility="private")
    roll(gm, faces=[11], note="In the open")
    return Skirmish(gm, player, spectator)
