"""A hit on a MechTitan: where it lands, what is lost, and what becomes of the pilot."""

from projections.chiliad.character import ChiliadCharacter
from projections.chiliad.machines import AreaName, Mech
from projections.events.chiliad import (
    AmmoExploded,
    BlownOff,
    HitLocated,
    PilotChanged,
    PilotKilled,
    Wounded,
)
from projections.events.common import spoken
from service.rules.chiliad.armor import strike_machine, strike_person
from service.rules.chiliad.checks import mech_operations, roll_check
from service.rules.chiliad.damage import Blow, roll_damage, settle
from service.rules.chiliad.house_rules import EXPLOSION_PR, EXPLOSION_SR, FALL_SR, LOCATION
from service.rules.table import Table
from service.rules.working import added

_INWARD: dict[AreaName, AreaName] = {
    "left_arm": "left_torso",
    "left_leg": "left_torso",
    "right_arm": "right_torso",
    "right_leg": "right_torso",
    "left_torso": "front_torso",
    "right_torso": "front_torso",
    "back_torso": "front_torso",
    "head": "front_torso",
}
_FROM_BEHIND: dict[AreaName, AreaName] = {"front_torso": "back_torso", "back_torso": "front_torso"}


def pilot_of(table: Table, key: str) -> ChiliadCharacter | None:
    link = table.sheet(key, Mech).pilot
    found = table.entity(link) if link else None
    if not isinstance(found, ChiliadCharacter) or found.retired:
        return None
    return table.sheet(found.id, ChiliadCharacter)


def roll_location(table: Table, blow: Blow, *, from_behind: bool) -> tuple[AreaName, str]:
    rows = table.rule(LOCATION)
    face = table.roll_die("location", max(row.high for row in rows), by=blow.by, more=blow.more)
    area = next(row.area for row in rows if row.low <= face <= row.high)
    if from_behind and area in _FROM_BEHIND:
        return _FROM_BEHIND[area], f"location {face}, from behind"
    return area, f"location {face}"


def strike_mech(table: Table, key: str, blow: Blow, aimed: AreaName, working: str) -> None:
    before = table.sheet(key, Mech)
    area = _still_there(before, aimed)
    if area != aimed:
        working += f"; the {spoken(aimed)} is gone, so the hit moves inward"
    table.record(HitLocated(target=key, area=area, working=working))
    strike_machine(table, key, f"areas.{area}.", blow, sealed=before.sealed)
    aftermath(table, before, area, k=blow.k)


def aftermath(table: Table, before: Mech, area: AreaName, *, k: bool) -> None:
    key = before.id
    _lose_area(table, before, area, k=k)
    if (
        not before.wrecked
        and table.sheet(key, Mech).wrecked
        and (pilot := _living_pilot(table, key))
    ):
        escape(table, key, pilot)


def _still_there(mech: Mech, area: AreaName) -> AreaName:
    while not mech.area(area).wb.current and area in _INWARD:
        area = _INWARD[area]
    return area


def _living_pilot(table: Table, key: str) -> ChiliadCharacter | None:
    pilot = pilot_of(table, key)
    return pilot if pilot and pilot.condition != "dead" else None


def _lose_area(table: Table, before: Mech, area: AreaName, *, k: bool) -> None:
    key = before.id
    settle(table, before)
    now = table.sheet(key, Mech).area(area)
    if now.wb.current or not before.area(area).wb.current:
        return
    if k and not _part_is_saved(table, key):
        table.record(
            BlownOff(**table.set(key, f"areas.{area}.status", "blown_off"), working="a K result")
        )
    if now.ammo:
        pilot = _living_pilot(table, key)
        if not pilot or not roll_check(
            table, pilot.id, "ammo_luck", added(pilot.luck.current, label="current Luck"), more=True
        ):
            _explode(table, key, area, pilot)


def _part_is_saved(table: Table, key: str) -> bool:
    pilot = pilot_of(table, key)
    if not pilot or not pilot.mech_pilot or pilot.condition != "active":
        return False
    skill = added(mech_operations(table, pilot), label="Mech Operations")
    return roll_check(table, pilot.id, "save_part", skill, more=True) in ("H", "C")


def _explode(table: Table, key: str, area: AreaName, pilot: ChiliadCharacter | None) -> None:
    why = "the Luck check failed" if pilot else "there is no pilot to check Luck"
    table.record(AmmoExploded(**table.set(key, f"areas.{area}.ammo", False), working=why))
    blast = Blow(table.rule(EXPLOSION_SR), table.rule(EXPLOSION_PR), prefix="explosion_", more=True)
    if area == "head" and pilot:
        if pilot.armor and pilot.armor.smart_suit:
            strike_person(table, pilot.id, blast)
        else:
            _kill(table, pilot.id, "the head explodes around a pilot with no SmartSuit")
    if area in _INWARD:
        before = table.sheet(key, Mech)
        inner = _still_there(before, _INWARD[area])
        lost, working = roll_damage(table, blast, blast.sr, "wounds", "explosion")
        table.record(
            Wounded(**table.shift(key, f"areas.{inner}.wb.current", -lost), working=working)
        )
        _lose_area(table, before, inner, k=False)


def escape(table: Table, key: str, pilot: ChiliadCharacter) -> None:
    chance, label = pilot.luck.current, "current Luck"
    if pilot.mech_pilot and (skill := mech_operations(table, pilot)) > chance:
        chance, label = skill, "Mech Operations"
    if roll_check(table, pilot.id, "eject", added(chance, label=label), more=True):
        table.record(PilotChanged(**table.set(key, "pilot", None), working="ejected"))
    elif pilot.armor and pilot.armor.smart_suit and pilot.condition == "active":
        jump_clear(table, key, pilot)
    else:
        _kill(table, pilot.id, "the ejection fails")


def jump_clear(table: Table, key: str, pilot: ChiliadCharacter) -> None:
    agility = added(
        pilot.abilities.agl, (0 if pilot.mech_pilot else -30, "not a Mech Pilot"), label="AGL"
    )
    if not roll_check(table, pilot.id, "jump", agility, more=True):
        _kill(table, pilot.id, "buried under the mech")
        return
    table.record(PilotChanged(**table.set(key, "pilot", None), working="jumped clear"))
    if not (pilot.armor and pilot.armor.has_working("thrust_engines")):
        fall = Blow(table.rule(FALL_SR), 0, prefix="fall_", more=True)
        strike_person(table, pilot.id, fall, ignore_armor=True)


def _kill(table: Table, key: str, working: str) -> None:
    before = table.sheet(key, ChiliadCharacter)
    table.record(
        PilotKilled(
            **table.shift(key, "wound_boxes.current", -before.wound_boxes.max), working=working
        )
    )
    settle(table, before)
