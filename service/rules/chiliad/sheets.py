"""Chiliad sheets as a GM writes them."""

from collections.abc import Mapping
from typing import Annotated, ClassVar

from msgspec import Meta

from projections.chiliad.character import Level
from projections.chiliad.gear import Category, SuitArea, SystemKind
from projections.chiliad.machines import AreaName
from service.rules.chiliad.house_rules import Positive, Rank
from service.rules.command import Amount, Input, Name, Rating, Sheet, Slug

Ability = Annotated[int, Meta(ge=2, le=1_000)]


class ChiliadWeaponSheet(Input, frozen=True, kw_only=True):
    id: Slug | None = None
    name: Name | None = None
    sr: Rank
    pr: Rating = 0
    skill: Rating = 50
    category: Category = "other"
    blunt: bool = False
    area_effect: bool = False
    chemical: bool = False


class SystemSheet(Input, frozen=True, kw_only=True):
    id: Slug | None = None
    name: Name | None = None
    kind: SystemKind = "other"


class SuitSystemSheet(SystemSheet, frozen=True, kw_only=True):
    area: SuitArea = "torso"


Weapons = Annotated[tuple[Name | ChiliadWeaponSheet, ...], Meta(max_length=50)]
Systems = Annotated[tuple[SystemSheet, ...], Meta(max_length=50)]


class ChiliadArmorSheet(Input, frozen=True, kw_only=True):
    name: Name = "armor"
    ar: Rating
    smart_suit: bool = False
    sealed: bool = False
    systems: Annotated[tuple[SuitSystemSheet, ...], Meta(max_length=50)] = ()


class AbilitiesSheet(Input, frozen=True, kw_only=True):
    str: Ability = 50
    sta: Ability = 50
    agl: Ability = 50
    dex: Ability = 50
    pcn: Ability = 50
    lck: Rating = 50


class ChiliadSheet(Sheet, frozen=True, kw_only=True, tag="chiliad"):
    abilities: AbilitiesSheet = AbilitiesSheet()
    armor: Name | ChiliadArmorSheet | None = None
    weapons: Weapons = ()
    shots: Positive = 1
    ambidextrous: bool = False
    mech_pilot: bool = False
    mech_operations: Level = "unskilled"
    heavy_weapons: Level = "unskilled"


class VehicleSheet(Sheet, frozen=True, kw_only=True, tag="vehicle"):
    ar: Rating
    wb: Amount
    sealed: bool = False
    systems: Systems = ()
    weapons: Weapons = ()


class AreaSheet(Input, frozen=True, kw_only=True):
    ar: Rating
    wb: Amount
    ammo: bool = False
    systems: Systems = ()
    weapons: Weapons = ()


class ChassisSheet(Input, frozen=True, kw_only=True):
    areas: Annotated[dict[AreaName, AreaSheet], Meta(min_length=9)]


class MechSheet(Sheet, frozen=True, kw_only=True, tag="mech"):
    chassis: Name | None = None
    pilot: Slug | None = None
    sealed: bool = True
    # Each area given here replaces the chassis's own.
    areas: dict[AreaName, AreaSheet] = {}

    stands_for: ClassVar[Mapping[str, str]] = {"chassis": "areas"}

    def named(self) -> Mapping[str, str]:
        return {"pilot": self.pilot} if self.pilot else {}
