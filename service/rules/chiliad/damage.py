"""Blows, the damage they do, and the conditions that follow from it."""

from typing import Literal, NamedTuple

from projections.chiliad.character import ChiliadCharacter
from projections.chiliad.gear import Result
from projections.chiliad.machines import AREAS, Mech, Vehicle
from projections.entity import Combatant, Condition
from projections.events.chiliad import AreaSettled, StaminaLost, Wounded
from service.dice.notation import parse
from service.rules.chiliad.house_rules import DAMAGE
from service.rules.table import Table


class Blow(NamedTuple):
    """SR and PR as they arrive, after the result and the range."""

    sr: int
    pr: int
    result: Result = "L"
    blunt: bool = False
    chemical: bool = False
    k: bool = False
    by: str | None = None
    # Blows that the attacker does not roll have dice purposes of their own: `fall_wounds`.
    prefix: str = ""
    # Whether another blow may use the same purposes in this action.
    more: bool = False


def roll_damage(
    table: Table, blow: Blow, sr: int, column: Literal["stamina", "wounds"], purpose: str = ""
) -> tuple[int, str]:
    text = f"{sr + 1}d10" if column == "stamina" else f"{sr}d4" if sr else "0"
    text = next((getattr(row, column) for row in table.rule(DAMAGE) if row.sr == sr), text)
    total, working = table.roll_expression(
        purpose or blow.prefix + column, parse(text), by=blow.by, more=blow.more
    )
    return max(total, 0), f"SR {sr}: {working}"


def most_dice(table: Table, sr: int) -> int:
    """The most that one blow of up to this SR can roll, with its location and malfunctions."""
    rows = (
        parse(row.stamina).dice + parse(row.wounds).dice
        for row in table.rule(DAMAGE)
        if row.sr <= sr
    )
    return max([2 * sr + 1, *rows]) + 6


def hurt(table: Table, key: str, blow: Blow, sr: int) -> None:
    """Stamina, and wounds too above SR 0. The caller settles the condition."""
    lost, working = roll_damage(table, blow, sr, "stamina")
    table.record(StaminaLost(**table.shift(key, "stamina.current", -lost), working=working))
    if sr > 0:
        lost, working = roll_damage(table, blow, sr, "wounds")
        table.record(Wounded(**table.shift(key, "wound_boxes.current", -lost), working=working))


def by_numbers(who: Combatant) -> tuple[Condition, str]:
    if isinstance(who, ChiliadCharacter):
        if not who.wound_boxes.current:
            return "dead", "no wound boxes are left"
        if not who.stamina.current:
            return "unconscious", "no stamina is left"
    if isinstance(who, Vehicle) and not who.wb.current:
        return "destroyed", "no wound boxes are left"
    if isinstance(who, Mech) and who.wrecked:
        return "destroyed", "the head, the front torso or both legs have no wound boxes left"
    return "active", "nothing vital is at 0"


def settle(table: Table, before: Combatant) -> None:
    now = table.open(before.id)
    if isinstance(now, Mech) and isinstance(before, Mech):
        for name in AREAS:
            area, was = now.area(name), before.area(name)
            # A status that the GM has set holds until the area's wound boxes change.
            held = area.wb == was.wb and area.status != "blown_off"
            if not held and (area.status == "working") != (area.wb.current > 0):
                status = "working" if area.wb.current else "disabled"
                table.record(
                    AreaSettled(
                        **table.set(now.id, f"areas.{name}.status", status),
                        working="an area works while it has wound boxes",
                    )
                )
    table.settle_condition(now.id, by_numbers(before)[0], *by_numbers(now))
