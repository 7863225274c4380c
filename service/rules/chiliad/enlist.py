"""From a written sheet to a combatant, and back."""

from collections.abc import Sequence
from typing import Any, TypeVar

import msgspec
from msgspec.structs import asdict

from projections.chiliad.character import Abilities, ChiliadCharacter
from projections.chiliad.gear import ChiliadArmor, ChiliadWeapon, SuitSystem, System
from projections.chiliad.machines import AREAS, Area, Areas, Mech, Vehicle
from projections.entity import Combatant, Pool
from projections.events.common import Advised
from service.errors import Invalid
from service.rules.chiliad.catalogue import ARMOR, CHASSIS, WEAPONS
from service.rules.chiliad.sheets import (
    ChiliadArmorSheet,
    ChiliadSheet,
    MechSheet,
    SystemSheet,
    VehicleSheet,
    Weapons,
)
from service.rules.command import Sheet
from service.rules.reading import read_as
from service.rules.ruleset import Identity
from service.rules.table import Table
from service.rules.weapons import identify

S = TypeVar("S", bound=System)

_USUAL_PR = {"handgun": 5, "rifle": 7, "melee": 6, "other": 6}


def enlist(
    table: Table, sheet: ChiliadSheet | VehicleSheet | MechSheet, identity: Identity
) -> Combatant:
    if isinstance(sheet, MechSheet):
        return _mech(table, sheet, identity)
    weapons = _weapons(table, sheet.weapons, "weapons")
    if isinstance(sheet, VehicleSheet):
        return Vehicle(
            **identity,
            ar=Pool.full(sheet.ar),
            wb=Pool.full(sheet.wb),
            sealed=sheet.sealed,
            systems=_systems(sheet.systems, System, "systems"),
            weapons=weapons,
        )
    if not sheet.mech_pilot and sheet.mech_operations in ("T", "M"):
        table.refuse("Only a Mech Pilot takes Mech Operations past S.", "mech_operations")
    if not sheet.mech_pilot and sheet.heavy_weapons == "M":
        table.refuse("Only a Mech Pilot takes Heavy Weapons with mechs past T.", "heavy_weapons")
    abilities = Abilities(**asdict(sheet.abilities))
    return ChiliadCharacter(
        **identity,
        abilities=abilities,
        stamina=Pool.full(abilities.sta),
        wound_boxes=Pool.full((abilities.str + abilities.sta) // 4),
        luck=Pool.full(abilities.lck),
        armor=_armor(table, sheet.armor),
        weapons=weapons,
        shots=sheet.shots,
        ambidextrous=sheet.ambidextrous,
        mech_pilot=sheet.mech_pilot,
        mech_operations=sheet.mech_operations,
        heavy_weapons=sheet.heavy_weapons,
        title="MechWolf" if sheet.mech_pilot and sheet.mech_operations == "M" else None,
    )


def sheet_of(combatant: Combatant) -> Sheet:
    shape = {"chiliad": ChiliadSheet, "vehicle": VehicleSheet, "mech": MechSheet}[combatant.kind]
    written = {name: _unhurt(getattr(combatant, name)) for name in shape.__struct_fields__}
    sheet: Sheet = read_as(written, shape, "set")
    return sheet


def _unhurt(part: object) -> Any:
    if isinstance(part, Pool):
        return part.max
    if isinstance(part, tuple):
        return [_unhurt(item) for item in part]
    if not isinstance(part, msgspec.Struct):
        return part
    written = {
        name: _unhurt(value)
        for name, value in asdict(part).items()
        if name not in ("malfunctions", "status")
    }
    if isinstance(part, Area):
        written["ammo"] = written.pop("magazine")
    return written


def _mech(table: Table, sheet: MechSheet, identity: Identity) -> Mech:
    # A pilot that an undo has removed is no fault of the sheet's.
    if sheet.pilot and not isinstance(table.entity(sheet.pilot), ChiliadCharacter | None):
        raise Invalid("A mech's pilot must be a person.", field="pilot")
    chassis, written = sheet.chassis, sheet.areas
    if chassis and len(written) < len(AREAS):
        chassis, stock = CHASSIS.find(table, chassis, "chassis")
        written = {**stock.areas, **written}
    areas: dict[str, Area] = {}
    for name in AREAS:
        field = f"areas.{name}"
        if name not in written:
            raise Invalid("A mech needs a chassis, or all nine areas.", field=field)
        area = written[name]
        if name != "front_torso" and any(system.kind == "power_supply" for system in area.systems):
            table.refuse("The power supply must sit in the front torso.", f"{field}.systems")
        mounted = [weapon for other in areas.values() for weapon in other.weapons]
        areas[name] = Area(
            ar=Pool.full(area.ar),
            wb=Pool.full(area.wb),
            magazine=area.ammo,
            ammo=area.ammo,
            systems=_systems(area.systems, System, f"{field}.systems"),
            weapons=_weapons(table, area.weapons, f"{field}.weapons", mounted),
        )
    return Mech(
        **identity, chassis=chassis, pilot=sheet.pilot, sealed=sheet.sealed, areas=Areas(**areas)
    )


def _armor(table: Table, entry: str | ChiliadArmorSheet | None) -> ChiliadArmor | None:
    if entry is None:
        return None
    name, armor = (
        ARMOR.find(table, entry, "armor") if isinstance(entry, str) else (entry.name, entry)
    )
    return ChiliadArmor(
        name=name,
        ar=Pool.full(armor.ar),
        smart_suit=armor.smart_suit,
        sealed=armor.sealed,
        systems=_systems(armor.systems, SuitSystem, "armor.systems"),
    )


def _systems(entries: Sequence[SystemSheet], shape: type[S], field: str) -> tuple[S, ...]:
    systems: list[S] = []
    for position, entry in enumerate(entries):
        key, name = identify(entry.id, entry.name, systems, f"{field}[{position}]")
        systems.append(shape(**{**asdict(entry), "id": key, "name": name}))
    return tuple(systems)


def _weapons(
    table: Table, entries: Weapons, field: str, mounted: Sequence[ChiliadWeapon] | None = None
) -> tuple[ChiliadWeapon, ...]:
    weapons: list[ChiliadWeapon] = []
    for position, entry in enumerate(entries):
        place = f"{field}[{position}]"
        name, weapon = (
            WEAPONS.find(table, entry, place) if isinstance(entry, str) else (entry.name, entry)
        )
        key, name = identify(weapon.id, name, [*(mounted or ()), *weapons], place)
        weapons.append(ChiliadWeapon(**{**asdict(weapon), "id": key, "name": name}))
        usual = 8 if weapon.blunt else _USUAL_PR.get(weapon.category)
        if mounted is None and usual is not None and weapon.pr > usual:
            table.record(
                Advised(
                    advice=f"The {name} has PR {weapon.pr}. Such a weapon usually stays at "
                    f"{usual} or less, unless it is mounted or special."
                )
            )
    return tuple(weapons)
