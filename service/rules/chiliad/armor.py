"""Piercing armor, in the order that the rulebook gives it."""

from collections.abc import Sequence
from math import ceil

from projections import fields
from projections.chiliad.character import ChiliadCharacter
from projections.chiliad.gear import ChiliadArmor, SuitArea, System
from projections.chiliad.machines import Area, Vehicle
from projections.events.chiliad import (
    ArReduced,
    ChiliadPenetration,
    GasMet,
    Malfunctioned,
    VmedRestored,
    Wounded,
)
from service.rules.chiliad.damage import Blow, hurt, roll_damage, settle
from service.rules.chiliad.house_rules import FLAT_ARMOR_LOSS, MALFUNCTION_AREA
from service.rules.table import Table

_SUIT_AREAS: tuple[SuitArea, ...] = ("head", "torso", "limbs")


def strike_person(table: Table, key: str, blow: Blow, *, ignore_armor: bool = False) -> None:
    before = table.sheet(key, ChiliadCharacter)
    armor = before.armor
    if armor is None or armor.ar.current == 0 or ignore_armor:
        hurt(table, key, blow, blow.sr)
    elif blow.chemical:
        if _seeps_in(table, key, sealed=armor.sealed):
            hurt(table, key, blow, blow.sr)
    elif _pierces(table, key, armor.ar.current, blow):
        if blow.sr >= armor.ar.current:
            hurt(table, key, blow, blow.sr - armor.ar.current)
        for _ in range(_lower_ar(table, key, "armor.", _suit_loss(table, blow), blow)):
            _suit_malfunction(table, key)

    now = table.sheet(key, ChiliadCharacter)
    if before.stamina.current and now.vmed_is_needed:
        table.record(
            VmedRestored(
                **table.shift(key, "stamina.current", now.stamina.max),
                working="a working Vmed restores a knocked-out wearer in full",
            )
        )
    settle(table, before)


def strike_machine(table: Table, key: str, path: str, blow: Blow, *, sealed: bool) -> None:
    """`path` leads to one area of a mech, or is empty for a vehicle. The caller settles."""
    ar = _hull(table, key, path).ar.current
    if ar and blow.chemical:
        if not _seeps_in(table, key, sealed=sealed):
            return
        ar = 0
    if ar and not _pierces(table, key, ar, blow):
        return
    if blow.sr > ar:
        lost, working = roll_damage(table, blow, blow.sr - ar, "wounds")
        table.record(Wounded(**table.shift(key, f"{path}wb.current", -lost), working=working))
    for _ in range(_lower_ar(table, key, path, 1 if ar and blow.result == "C" else 0, blow)):
        hull = _hull(table, key, path)
        if working_systems := [s for s in hull.systems if s.id not in hull.malfunctions]:
            _break_one(table, key, path, working_systems)


def _hull(table: Table, key: str, path: str) -> Area | Vehicle | ChiliadArmor:
    hull: Area | Vehicle | ChiliadArmor = fields.read(table.open(key), path.rstrip("."))
    return hull


def _seeps_in(table: Table, key: str, *, sealed: bool) -> bool:
    table.record(
        GasMet(
            target=key, sealed_out=sealed, working="chemicals ignore AR unless the armor is sealed"
        )
    )
    return not sealed


def _pierces(table: Table, key: str, ar: int, blow: Blow) -> bool:
    pierced = ar - blow.pr < 0
    verdict = f"pierced; AR {ar} - SR {blow.sr} = {ar - blow.sr}" if pierced else "not pierced"
    table.record(
        ChiliadPenetration(
            target=key,
            ar=ar,
            sr=blow.sr,
            pr=blow.pr,
            pierced=pierced,
            working=f"AR {ar} - PR {blow.pr} = {ar - blow.pr}: {verdict}",
        )
    )
    return pierced


def _suit_loss(table: Table, blow: Blow) -> int:
    if blow.result == "C":
        return 1 if table.rule(FLAT_ARMOR_LOSS) else 2
    return 1 if blow.result == "H" and not blow.blunt else 0


def _lower_ar(table: Table, key: str, path: str, loss: int, blow: Blow) -> int:
    """Returns how many more quarters of the original AR are now gone."""
    if not loss:
        return 0
    ar = _hull(table, key, path).ar
    table.record(
        ArReduced(
            **table.shift(key, f"{path}ar.current", -loss),
            working=f"a piercing {blow.result} costs {loss} AR",
        )
    )
    quarter, lost = ceil(ar.max / 4), ar.max - ar.current
    return min(lost + loss, ar.max) // quarter - lost // quarter


def _suit_malfunction(table: Table, key: str) -> None:
    armor = table.sheet(key, ChiliadCharacter).armor
    if armor is None or not armor.working:
        return
    rows = table.rule(MALFUNCTION_AREA)
    face = table.roll_die("malfunction_area", max(row.high for row in rows), by=key, more=True)
    first = _SUIT_AREAS.index(next(row.area for row in rows if row.low <= face <= row.high))
    for area in _SUIT_AREAS[first:] + _SUIT_AREAS[:first]:
        if systems := [system for system in armor.working if system.area == area]:
            _break_one(table, key, "armor.", systems)
            return


def _break_one(table: Table, key: str, path: str, systems: Sequence[System]) -> None:
    face = (
        table.roll_die("malfunction_system", len(systems), by=key, more=True)
        if len(systems) > 1
        else 1
    )
    system = systems[face - 1]
    failed = (*_hull(table, key, path).malfunctions, system.id)
    table.record(
        Malfunctioned(
            **table.set(key, f"{path}malfunctions", failed),
            system=system.name,
            working="another quarter of the original AR, rounded up, is gone",
        )
    )
