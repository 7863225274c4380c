"""A small table of Cyno's Role-Play, with one combatant of each visibility."""

from typing import NamedTuple

from tests.support.client import Member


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
