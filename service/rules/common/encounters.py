"""Sides, initiative, rounds and turns."""

from collections.abc import Mapping
from typing import Annotated, ClassVar

from msgspec import Meta
from msgspec.structs import replace

from projections.encounter import ENCOUNTER, Encounter, Fighter
from projections.entity import Combatant
from projections.events.common.encounters import (
    UNNAMED_ENCOUNTER,
    EncounterEnded,
    EncounterStarted,
    FighterJoined,
    FighterLeft,
    InitiativeSet,
    RoundBegan,
    TurnBegan,
    TurnEnded,
)
from service.errors import Conflict, Invalid
from service.rules.command import ActionNumber, CombatantCommand, GameCommand, Name, Slug
from service.rules.house_rule import Rule
from service.rules.table import Table

MOST_FIGHTERS = 200

SKIP_FALLEN = Rule[bool](
    "skip_fallen", bool, True, "default", "The turn order passes over those who cannot act."
)


class StartEncounter(GameCommand, frozen=True, kw_only=True, tag="start_encounter"):
    """Begins a fight and settles initiative. Typed dice go under `initiative:ID`."""

    sides: Annotated[dict[Name, list[Slug]], Meta(min_length=1, max_length=20)]
    name: Name = UNNAMED_ENCOUNTER

    def named(self) -> Mapping[str, str]:
        return {
            f"sides.{side}[{position}]": key
            for side, keys in self.sides.items()
            for position, key in enumerate(keys)
        }


class JoinEncounter(CombatantCommand, frozen=True, kw_only=True, tag="join_encounter"):
    """Brings a combatant into the fight in progress."""

    side: Name


class LeaveEncounter(CombatantCommand, frozen=True, kw_only=True, tag="leave_encounter"):
    """Takes a combatant out of the fight in progress."""


class NextTurn(GameCommand, frozen=True, kw_only=True, tag="next_turn"):
    """Ends a turn. It names the turn, so two people pressing at once advance it only once."""

    round: ActionNumber
    # Null only when the turn is nobody's.
    combatant: Slug | None

    roles: ClassVar[tuple[str, ...]] = ("gm", "player")
    naming: ClassVar[tuple[str, ...]] = ("combatant",)
    acting: ClassVar[str | None] = "combatant"


class EndEncounter(GameCommand, frozen=True, kw_only=True, tag="end_encounter"):
    """Ends the fight in progress."""


def start_encounter(table: Table, command: StartEncounter) -> None:
    if (running := table.encounter).id is not None:
        raise Conflict(f"The encounter “{running.name}” is still running. End it first.")
    keys = [*command.named().values()]
    if not 1 <= len(keys) <= MOST_FIGHTERS:
        raise Invalid(f"An encounter takes from 1 to {MOST_FIGHTERS} combatants.", field="sides")
    if twice := next((key for key in keys if keys.count(key) > 1), None):
        raise Invalid(f"“{twice}” is listed twice.", field="sides")
    encounter = Encounter(id=table.number, name=command.name)
    table.record(EncounterStarted(**table.rewrite(ENCOUNTER, "", encounter), name=command.name))
    for side, members in command.sides.items():
        for key in members:
            _enter(table, key, side)
    _begin_round(table, roll=True)


def join_encounter(table: Table, command: JoinEncounter) -> None:
    encounter, key = _running(table), command.combatant
    if key in encounter.fighters:
        raise Conflict(f"{table.glance(key).name} is already in the fight.", field="combatant")
    if len(encounter.fighters) >= MOST_FIGHTERS:
        raise Conflict(f"An encounter takes at most {MOST_FIGHTERS} combatants.")
    _enter(table, key, command.side)
    _roll_initiative(table, key)
    if _whose_turn(encounter) is None:
        _begin_turn(table, key)


def leave_encounter(table: Table, command: LeaveEncounter) -> None:
    if command.combatant not in _running(table).fighters:
        name = table.glance(command.combatant).name
        raise Conflict(f"{name} is not in the fight.", field="combatant")
    withdraw(table, command.combatant)


def withdraw(table: Table, key: str) -> None:
    """Takes a fighter out, and passes the turn on if it was theirs."""
    had_turn = table.encounter.turn == key
    waiting = _end_turn(table) if had_turn else []
    _exit(table, key)
    if had_turn and table.encounter.fighters:
        _pass_turn(table, waiting)


def next_turn(table: Table, command: NextTurn) -> None:
    encounter = _running(table)
    if (command.round, command.combatant) != (encounter.round, _whose_turn(encounter)):
        whose = f"{table.glance(command.combatant).name}'s" if command.combatant else "nobody's"
        raise Conflict(
            f"It is not {whose} turn in round {command.round}: "
            "that turn has already been ended, or has not begun."
        )
    waiting = _end_turn(table)
    # Always, or a preview that stopped here would tell of a hidden fighter.
    table.look_behind()
    _pass_turn(table, waiting)


def end_encounter(table: Table, command: EndEncounter) -> None:
    encounter = _running(table)
    _end_turn(table, closing=True)
    for key in sorted(encounter.fighters):
        _exit(table, key, closing=True)
    table.record(EncounterEnded(**table.rewrite(ENCOUNTER, "", Encounter()), name=encounter.name))


def _running(table: Table) -> Encounter:
    if table.encounter.id is None:
        raise Conflict("No encounter is running.")
    return table.encounter


def _whose_turn(encounter: Encounter) -> str | None:
    return encounter.turn if encounter.turn in encounter.fighters else None


def _enter(table: Table, key: str, side: str) -> None:
    with table.apart(key):
        change = table.set(ENCOUNTER, f"fighters.{key}", Fighter(key, side))
        table.record(FighterJoined(**change, combatant=key))


def _exit(table: Table, key: str, *, closing: bool = False) -> None:
    with table.apart(key):
        table.ruleset.leave_encounter(table, key)
        change = table.set(ENCOUNTER, f"fighters.{key}", None)
        table.record(FighterLeft(**change, combatant=key, closing=closing))


def _roll_initiative(table: Table, key: str) -> None:
    with table.apart(key):
        score, working, tiebreak = table.ruleset.initiative(table, key)
        fighter = replace(table.encounter.fighters[key], initiative=score, tiebreak=tiebreak)
        change = table.set(ENCOUNTER, f"fighters.{key}", fighter)
        table.record(InitiativeSet(**change, combatant=key, working=working))


def _begin_round(table: Table, *, roll: bool) -> None:
    table.record(RoundBegan(**table.shift(ENCOUNTER, "round", 1)))
    for key in sorted(table.encounter.fighters):
        with table.apart(key):
            table.ruleset.begin_round(table, key)
        if roll:
            _roll_initiative(table, key)
    if order := [fighter.id for fighter in table.encounter.order]:
        _begin_turn(table, _first_able(table, order) or order[0])


def _begin_turn(table: Table, key: str) -> None:
    with table.apart(key):
        table.record(TurnBegan(**table.set(ENCOUNTER, "turn", key), combatant=key))
        table.ruleset.begin_turn(table, key)


def _end_turn(table: Table, *, closing: bool = False) -> list[str]:
    """Returns those who are still to act this round."""
    if (key := _whose_turn(table.encounter)) is None:
        return []
    with table.apart(key):
        table.record(
            TurnEnded(**table.set(ENCOUNTER, "turn", None), combatant=key, closing=closing)
        )
    order = [fighter.id for fighter in table.encounter.order]
    return order[order.index(key) + 1 :]


def _pass_turn(table: Table, waiting: list[str]) -> None:
    if key := _first_able(table, waiting):
        _begin_turn(table, key)
    else:
        _begin_round(table, roll=table.ruleset.initiative_each_round)


def _first_able(table: Table, keys: list[str]) -> str | None:
    skip = table.rule(SKIP_FALLEN)
    able = (key for key in keys if not skip or table.the(key, Combatant).condition == "active")
    return next(able, None)
