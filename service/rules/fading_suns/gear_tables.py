"""The tables of armor and shields. They are read when gear is put on, and not again."""

from collections.abc import Sequence
from typing import Annotated, Literal, get_args

from msgspec import Meta

from projections.fading_suns.armor import ArmorType
from projections.fading_suns.shield import EnergyShieldType, HandShieldType
from service.rules.command import Input, Rating
from service.rules.fading_suns.defence import read_defence
from service.rules.fading_suns.house_rules import ROWS
from service.rules.fading_suns.limits import DefenceText, Score
from service.rules.house_rule import Rule, bad_row, check_keys, in_cell

SpecialMaterial = Literal["plastic", "ceramsteel"]


class FadingSunsArmorRow(Input, frozen=True):
    type: ArmorType
    slash: Score
    pierce: Score
    impact: Score
    energy: Score
    defence: DefenceText
    slug_defence: DefenceText
    dex_penalty: Score
    plastic_dex_penalty: Score
    vigour_penalty: Score
    lightest_shield: EnergyShieldType
    # Only a metal suit can be made in plastic or ceramsteel instead.
    metal: bool


class MaterialRow(Input, frozen=True):
    """Its dice add to the suit's. A defence or a penalty, where given, replaces the suit's."""

    material: SpecialMaterial
    slash: Score
    pierce: Score
    impact: Score
    energy: Score
    lightest_shield: EnergyShieldType
    hand_shield_protection: Score
    hand_shield_penalty: Score
    defence: DefenceText | None = None
    dex_penalty: Score | None = None
    vigour_penalty: Score | None = None
    weight_percent: Rating = 100


class HandShieldRow(Input, frozen=True):
    type: HandShieldType
    protection: Score
    defence: DefenceText
    penalty: Score
    plastic_penalty: Score
    strength: Score
    size: Annotated[str, Meta(max_length=20)] = ""


class EnergyShieldRow(Input, frozen=True):
    type: EnergyShieldType
    minimum: Score
    maximum: Score
    hits: Score
    concealable: bool = False


def _check_defences(rows: Sequence[Input], *columns: str) -> None:
    for number, row in enumerate(rows, 1):
        for column in columns:
            with in_cell(number, column):
                read_defence(getattr(row, column) or "0")


def _check_armor(rows: Sequence[FadingSunsArmorRow]) -> None:
    check_keys([row.type for row in rows], get_args(ArmorType))
    _check_defences(rows, "defence", "slug_defence")


def _check_materials(rows: Sequence[MaterialRow]) -> None:
    check_keys([row.material for row in rows], get_args(SpecialMaterial))
    _check_defences(rows, "defence")


def _check_hand_shields(rows: Sequence[HandShieldRow]) -> None:
    check_keys([row.type for row in rows], get_args(HandShieldType))
    _check_defences(rows, "defence")


def _check_energy_shields(rows: Sequence[EnergyShieldRow]) -> None:
    check_keys([row.type for row in rows], get_args(EnergyShieldType))
    for number, row in enumerate(rows, 1):
        if row.minimum > row.maximum:
            raise bad_row(number, "its minimum is over its maximum")


_Suit = FadingSunsArmorRow

ARMOR_TABLE = Rule[tuple[FadingSunsArmorRow, ...]](
    "armor",
    Annotated[tuple[FadingSunsArmorRow, ...], ROWS],
    (
        _Suit("heavy_clothes", 0, 0, 1, 1, "2", "2", 0, 0, 0, "standard", False),
        _Suit("padded", 1, 1, 3, 2, "2+2d", "2+2d", 0, 0, 0, "assault", False),
        _Suit("hard_leather", 3, 1, 2, 1, "2+2d", "2+2d", 0, 0, 0, "assault", False),
        _Suit("partial_plate", 5, 3, 4, 2, "3+3d", "3+3d", 1, 0, 1, "assault", True),
        _Suit("chain", 6, 2, 3, 2, "4+4d", "4+4d", 1, 1, 2, "assault", True),
        _Suit("full_plate", 7, 5, 6, 3, "5+5d", "5+5d", 2, 2, 3, "battle", True),
        _Suit("synthsilk", 3, 3, 0, 3, "2+2d", "2+2d", 0, 0, 0, "standard", False),
        _Suit("stiffsynth", 5, 5, 5, 3, "4+4d", "4+4d", 1, 1, 0, "assault", False),
        _Suit("polymer_knit", 2, 5, 1, 2, "2", "3+3d", 0, 0, 0, "standard", False),
    ),
    "published",
    "Each suit's dice and penalties. Merged cells, and some shield pairings, are our reading.",
    _check_armor,
)
MATERIALS = Rule[tuple[MaterialRow, ...]](
    "materials",
    Annotated[tuple[MaterialRow, ...], ROWS],
    (
        MaterialRow("plastic", 0, 0, 1, 1, "assault", 0, 0, weight_percent=50),
        MaterialRow("ceramsteel", 2, 4, 2, 6, "battle", 2, 2, "7+7d", 5, 5, weight_percent=150),
    ),
    "published",
    "What a material adds. That its defence and penalties replace the suit's is our reading.",
    _check_materials,
)
HAND_SHIELD_TABLE = Rule[tuple[HandShieldRow, ...]](
    "hand_shields",
    Annotated[tuple[HandShieldRow, ...], ROWS],
    (
        HandShieldRow("small", 1, "1+1d", 2, 1, 1, "S"),
        HandShieldRow("normal", 2, "3+3d", 4, 2, 3, "M"),
        HandShieldRow("large", 4, "5+5d", 8, 4, 5, "L-XL"),
    ),
    "published",
    "Each hand shield's Protection, defence, penalty and the Strength that it needs.",
    _check_hand_shields,
)
ENERGY_SHIELD_TABLE = Rule[tuple[EnergyShieldRow, ...]](
    "energy_shields",
    Annotated[tuple[EnergyShieldRow, ...], ROWS],
    (
        EnergyShieldRow("standard", 5, 10, 10),
        EnergyShieldRow("duelling", 5, 10, 15, concealable=True),
        EnergyShieldRow("assault", 5, 15, 20),
        EnergyShieldRow("battle", 5, 20, 30),
    ),
    "published",
    "Each energy shield's protection and hits. Its rating is 10 + hits.",
    _check_energy_shields,
)
