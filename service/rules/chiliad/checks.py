"""The percentile check."""

from typing import ClassVar, Literal

from projections.chiliad.character import ChiliadCharacter, Level
from projections.chiliad.gear import Result
from projections.events.chiliad import ChiliadChecked
from service.errors import Invalid
from service.rules.chiliad.house_rules import BANDS, LEVELS, LevelRow
from service.rules.command import Modifier, OwnCommand, Rating
from service.rules.table import Table
from service.rules.working import added

Trait = Literal["str", "sta", "agl", "dex", "pcn", "lck", "luck", "mech_operations"]


class ChiliadCheck(OwnCommand, frozen=True, kw_only=True, tag="chiliad.check"):
    """A d100 against an `ability` on the sheet (`luck` is current Luck), or a `skill` number."""

    ability: Trait | None = None
    skill: Rating | None = None
    modifier: Modifier = 0

    own_dice: ClassVar[tuple[str, ...]] = ("check",)


def check(table: Table, command: ChiliadCheck) -> None:
    if (command.ability is None) == (command.skill is None):
        raise Invalid("Give either an ability or a skill number.", field="ability")
    table.require_active(command.combatant, "combatant")
    table.open(command.combatant)
    base = command.skill or 0
    if command.ability:
        person = table.sheet(command.combatant, ChiliadCharacter)
        if command.ability == "mech_operations":
            base = mech_operations(table, person)
        else:
            base = (
                person.luck.current
                if command.ability == "luck"
                else getattr(person.abilities, command.ability)
            )
    target = added(base, (command.modifier, "modifier"), label=command.ability or "skill")
    roll_check(table, command.combatant, "check", target)


def grade(table: Table, roll: int, target: int) -> Result | None:
    if roll == 100 or roll > target:
        return None
    c, h, m = target // 10, target // 2, target - target // 10
    for row in table.rule(BANDS):
        if row.low <= target <= row.high:
            c, h, m = row.c, row.h, row.m
    return "C" if roll <= c else "H" if roll <= h else "M" if roll <= m else "L"


def roll_check(
    table: Table, key: str, purpose: str, target: tuple[int, str], *, more: bool = False
) -> Result | None:
    number, working = target
    roll = table.roll_die(purpose, 100, by=key, more=more)
    result = grade(table, roll, number)
    table.record(
        ChiliadChecked(
            combatant=key,
            purpose=purpose,
            roll=roll,
            target_number=number,
            result=result,
            working=f"{roll} against {working}: {result or 'failure'}",
        )
    )
    return result


def level_row(table: Table, level: Level) -> LevelRow:
    return next(row for row in table.rule(LEVELS) if row.level == level)


def mech_operations(table: Table, person: ChiliadCharacter) -> int:
    share = 4 if person.mech_operations == "unskilled" else 2
    return (person.abilities.dex + person.abilities.pcn) // share + level_row(
        table, person.mech_operations
    ).bonus
