"""Driving a mech: who is aboard, the action budget, and initiative."""

from typing import ClassVar, Literal

from projections.chiliad.character import ChiliadCharacter
from projections.chiliad.machines import Mech
from projections.events.chiliad import ActionsSpent, MechMoved, PilotChanged, RoundNoted
from service.errors import Conflict
from service.rules.chiliad.checks import level_row
from service.rules.chiliad.house_rules import PILOT_BONUS_ACTION
from service.rules.chiliad.mechs import escape, jump_clear, pilot_of
from service.rules.command import CombatantCommand, OwnCommand, Slug
from service.rules.ruleset import Initiative
from service.rules.table import Table
from service.rules.working import added

_COSTS = {"walk": 1, "twist": 1, "attack": 1, "run": 2, "jump": 2, "stomp": 3}
_LEVELS = ("unskilled", "S", "T", "M")


class MechMove(OwnCommand, frozen=True, kw_only=True, tag="chiliad.move"):
    """A mech walks or twists its torso (1 action), or runs or jumps (2)."""

    move: Literal["walk", "twist", "run", "jump"]


class MechBoard(CombatantCommand, frozen=True, kw_only=True, tag="chiliad.board"):
    """Puts a pilot in a mech, or with null lets its pilot climb out."""

    pilot: Slug | None

    naming: ClassVar[tuple[str, ...]] = ("combatant", "pilot")


class MechEject(OwnCommand, frozen=True, kw_only=True, tag="chiliad.eject"):
    """A mech's pilot ejects, or in armor jumps clear. Failure can kill."""

    by: Literal["ejection", "jump"] = "ejection"

    own_dice: ClassVar[tuple[str, ...]] = ("eject", "jump")


def move(table: Table, command: MechMove) -> None:
    table.require_active(command.combatant, "combatant")
    spend(table, command.combatant, driver(table, command.combatant, "combatant"), command.move)
    table.record(MechMoved(combatant=command.combatant, move=command.move))


def board(table: Table, command: MechBoard) -> None:
    mech = table.sheet(command.combatant, Mech)
    if mech.pilot == command.pilot:
        raise Conflict(f"That would not change {mech.name}'s pilot.", field="pilot")
    pilot_of(table, mech.id)
    if command.pilot:
        table.sheet(command.pilot, ChiliadCharacter)
    table.record(PilotChanged(**table.set(mech.id, "pilot", command.pilot)))


def eject(table: Table, command: MechEject) -> None:
    pilot = driver(table, command.combatant, "combatant")
    if command.by == "jump" and not pilot.armor:
        table.refuse("Only an armored pilot can jump clear.", "by")
    (jump_clear if command.by == "jump" else escape)(table, command.combatant, pilot)


def driver(table: Table, key: str, field: str) -> ChiliadCharacter:
    pilot, name = pilot_of(table, key), table.glance(key).name
    if pilot is None:
        raise Conflict(f"{name} has no pilot.", field=field)
    if pilot.condition != "active":
        table.refuse(f"{name}'s pilot cannot act.", field)
    return pilot


def fighting(table: Table, key: str) -> bool:
    return key in table.encounter.fighters


def spend(table: Table, key: str, pilot: ChiliadCharacter, action: str) -> None:
    if not fighting(table, key):
        return
    mech, cost = table.sheet(key, Mech), _COSTS[action]
    budget = level_row(table, pilot.mech_operations).actions
    if pilot.mech_pilot and pilot.mech_operations in ("T", "M") and table.rule(PILOT_BONUS_ACTION):
        budget += 1
    if cost > (left := max(budget - mech.actions_used, 0)):
        table.refuse(
            f"{mech.name} has {left} of {budget} actions left, and to {action} takes {cost}."
        )
    table.record(
        ActionsSpent(
            **table.shift(key, "actions_used", cost),
            working=f"to {action} takes {cost} of {budget} actions",
        )
    )
    if action not in ("attack", "twist"):
        note(table, key, moved=True)
    if action == "run":
        note(table, key, ran=True)


def note(table: Table, key: str, **values: int | str | None) -> None:
    for field, value in values.items():
        if getattr(table.open(key), field) != value:
            table.record(RoundNoted(**table.set(key, field, value)))


def begin_round(table: Table, key: str) -> None:
    fighter = table.open(key)
    if isinstance(fighter, Mech):
        note(
            table,
            key,
            actions_used=0,
            moved=False,
            ran=False,
            ran_last_round=fighter.ran,
            run_streak=fighter.ran and fighter.ran_last_round,
        )
    elif isinstance(fighter, ChiliadCharacter):
        note(table, key, shots_fired=0, hand_fired=None)


def begin_turn(table: Table, key: str) -> None:
    if isinstance(table.open(key), Mech):
        note(table, key, exposed=False)


def leave_encounter(table: Table, key: str) -> None:
    begin_round(table, key)
    if isinstance(table.open(key), Mech):
        note(table, key, exposed=False, ran_last_round=False, run_streak=False)


def initiative(table: Table, key: str) -> Initiative:
    fighter, bonuses = table.open(key), []
    if isinstance(fighter, Mech):
        bonuses.append((int(fighter.run_streak), "two rounds of running"))
        pilot = pilot_of(table, key)
        if pilot and pilot.mech_pilot and _faces_an_amateur(table, key):
            bonuses.append((_LEVELS.index(pilot.mech_operations), "Mech Pilot"))
    return Initiative(*added(table.roll_die(f"initiative:{key}", 10, by=key), *bonuses))


def _faces_an_amateur(table: Table, key: str) -> bool:
    fighters = table.encounter.fighters
    return any(
        (pilot := pilot_of(table, other)) is not None and not pilot.mech_pilot
        for other in sorted(fighters)
        if fighters[other].side != fighters[key].side and isinstance(table.entity(other), Mech)
    )
