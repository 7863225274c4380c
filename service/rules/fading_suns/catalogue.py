"""The gear that a sheet can name."""

from typing import Annotated, get_args

from msgspec import Meta

from projections.events.wording import spoken
from projections.fading_suns.armor import ArmorType, DamageType
from projections.fading_suns.character import Category, Skill
from projections.fading_suns.shield import EnergyShieldType, HandShieldType
from service.rules.catalogue import Shelf
from service.rules.command import Input, Name, Slug
from service.rules.fading_suns import gear
from service.rules.fading_suns.gear import EnergyShieldSheet, FadingSunsArmorSheet, HandShieldSheet
from service.rules.fading_suns.gear_tables import ARMOR_TABLE, SpecialMaterial
from service.rules.fading_suns.limits import Score, Total


class FadingSunsWeaponSheet(Input, frozen=True, kw_only=True):
    id: Slug | None = None
    name: Name | None = None
    category: Category = "melee"
    dice: Score
    # Left out, these two follow from the category, and the goal is Dexterity + the skill.
    damage_types: Annotated[tuple[DamageType, ...], Meta(max_length=5)] = ()
    skill: Skill | None = None
    goal: Total | None = None
    ignores_armor: bool = False
    finds_weakness: bool = False


def _rack(
    category: Category, damage_types: tuple[DamageType, ...], dice: dict[str, int]
) -> dict[str, FadingSunsWeaponSheet]:
    return {
        name: FadingSunsWeaponSheet(category=category, dice=number, damage_types=damage_types)
        for name, number in dice.items()
    }


_BLADES = {"knife": 3, "dirk": 4, "rapier": 5, "broadsword": 6, "katana": 6, "two-handed sword": 8}
_CROSSBOWS = {"hand crossbow": 3, "medium crossbow": 6, "heavy crossbow": 8}
_PISTOLS = {"derringer": 3, "light pistol": 4, "medium pistol": 5, "heavy pistol": 6}
_LONG_GUNS = {"rifle": 6, "assault rifle": 7, "sniper rifle": 8, "shotgun": 8}
_LASERS = {"palm laser": 3, "laser pistol": 5, "laser rifle": 7, "assault laser": 8}
_BLASTERS = {"blaster pistol": 7, "blaster rifle": 9}

WEAPONS = Shelf(
    "weapons",
    FadingSunsWeaponSheet,
    {
        **_rack("fight", ("impact",), {"fist": 2}),
        **_rack("melee", ("slash", "pierce"), _BLADES),
        **_rack("melee", ("slash", "impact"), {"axe": 7}),
        **_rack("melee", ("impact",), {"club": 4, "staff": 4, "flail": 4, "mace": 5}),
        **_rack("melee", ("pierce",), {"spear": 5}),
        **_rack("bow", ("pierce",), {"hunting bow": 4, "long bow": 6}),
        **_rack("crossbow", ("pierce",), _CROSSBOWS),
        **_rack("slug", ("pierce",), _PISTOLS | _LONG_GUNS),
        **_rack("energy", ("energy",), _LASERS | _BLASTERS),
        **_rack("speciality", ("energy",), {"flux sword": 7}),
        "crow's beak": FadingSunsWeaponSheet(
            dice=5, damage_types=("pierce", "impact"), finds_weakness=True
        ),
        "flamegun": FadingSunsWeaponSheet(
            category="speciality", dice=5, damage_types=("fire",), skill="shoot"
        ),
        "wireblade": FadingSunsWeaponSheet(
            category="speciality", dice=8, damage_types=("slash",), ignores_armor=True
        ),
    },
)
ARMOR = Shelf(
    "armor",
    FadingSunsArmorSheet,
    {
        **{spoken(suit): FadingSunsArmorSheet(type=suit) for suit in get_args(ArmorType)},
        **{
            f"{material} {spoken(row.type)}": FadingSunsArmorSheet(type=row.type, material=material)
            for material in get_args(SpecialMaterial)
            for row in ARMOR_TABLE.default
            if row.metal
        },
    },
    gear.make_armor,
)
HAND_SHIELDS = Shelf(
    "hand_shield",
    HandShieldSheet,
    {
        **{
            size: HandShieldSheet(name=f"{size} shield", type=size)
            for size in get_args(HandShieldType)
        },
        **{f"{size} shield": HandShieldSheet(type=size) for size in get_args(HandShieldType)},
        "buckler": HandShieldSheet(type="normal"),
    },
    gear.make_hand_shield,
)
ENERGY_SHIELDS = Shelf(
    "energy_shield",
    EnergyShieldSheet,
    {
        name: EnergyShieldSheet(name=f"{kind} shield", type=kind)
        for kind in get_args(EnergyShieldType)
        for name in (kind, f"{kind} shield")
    },
    gear.make_energy_shield,
)
