"""The settings, and the tables of play, that a campaign can replace."""

from typing import Annotated, Literal, get_args

from msgspec import Meta

from projections.fading_suns.character import MOST_ACTIONS, Category
from service.rules.command import Input
from service.rules.fading_suns.limits import Score
from service.rules.house_rule import Rule, check_keys, check_spans

EffectDie = Literal["d6", "d20"]
ArmorModel = Literal["typed", "original"]
Range = Literal["short", "long", "extreme"]
Bleeding = Literal["energy", "fire"]

ROWS = Meta(max_length=20)


class WeaponCategoryRow(Input, frozen=True):
    category: Category
    rolls_victory_dice: bool
    # How much of the weapon's dice comes off an energy shield's goal.
    shield_percent: Annotated[int, Meta(ge=0, le=1_000)]


class BleedRow(Input, frozen=True):
    damage_type: Bleeding
    d6: Annotated[int, Meta(ge=0, le=6)]
    d20: Annotated[int, Meta(ge=0, le=20)]


class RangePenaltyRow(Input, frozen=True):
    range: Range
    penalty: Score


class MultipleActionsRow(Input, frozen=True):
    actions: Annotated[int, Meta(ge=1, le=MOST_ACTIONS)]
    penalty: Score


EFFECT_DIE = Rule[EffectDie](
    "effect_die",
    EffectDie,
    "d6",
    "base",
    "An effect die is a d6 that scores on 1-4, or a d20 that scores on 1-13.",
)
VICTORY_STEP = Rule[int](
    "victory_step",
    Annotated[int, Meta(ge=1, le=20)],
    3,
    "base",
    "The successes that earn one victory die, and the damage that earns one point of VP rating.",
)
ARMOR_MODEL = Rule[ArmorModel](
    "armor_model",
    ArmorModel,
    "typed",
    "published",
    "Armor rolls its dice for the blow's damage type, or its original defence.",
)
SHIELD_MINIMUM = Rule[bool](
    "shield_minimum",
    bool,
    False,
    "ruling",
    "A blow under an energy shield's minimum passes it with no roll and no ablation.",
)
BULLETPROOF_DICE = Rule[int](
    "bulletproof_dice",
    Score,
    3,
    "published",
    "The dice that a bullet-proof hand shield adds against slugs.",
)
WEAK_ARM_PENALTY = Rule[int](
    "weak_arm_penalty",
    Score,
    2,
    "base",
    "The further penalty on attacks for a hand shield that needs more Strength.",
)
WEAPON_CATEGORIES = Rule[tuple[WeaponCategoryRow, ...]](
    "weapon_categories",
    Annotated[tuple[WeaponCategoryRow, ...], ROWS],
    (
        WeaponCategoryRow("fight", True, 100),
        WeaponCategoryRow("melee", True, 100),
        WeaponCategoryRow("bow", True, 100),
        WeaponCategoryRow("crossbow", True, 100),
        WeaponCategoryRow("slug", False, 150),
        WeaponCategoryRow("energy", False, 200),
        WeaponCategoryRow("speciality", False, 100),
    ),
    "published",
    "Which weapons roll their victory dice, and how hard each is for an energy shield to catch.",
    lambda rows: check_keys([row.category for row in rows], get_args(Category)),
)
BLEED = Rule[tuple[BleedRow, ...]](
    "bleed",
    Annotated[tuple[BleedRow, ...], ROWS],
    (BleedRow("energy", 2, 6), BleedRow("fire", 1, 3)),
    "published",
    "The highest face on which a blocked point bleeds through an energy shield.",
    lambda rows: check_keys([row.damage_type for row in rows], get_args(Bleeding)),
)
RANGES = Rule[tuple[RangePenaltyRow, ...]](
    "ranges",
    Annotated[tuple[RangePenaltyRow, ...], ROWS],
    (RangePenaltyRow("short", 0), RangePenaltyRow("long", 2), RangePenaltyRow("extreme", 4)),
    "base",
    "The penalty on an attack at each range.",
    lambda rows: check_keys([row.range for row in rows], get_args(Range)),
)
MULTIPLE_ACTIONS = Rule[tuple[MultipleActionsRow, ...]](
    "multiple_actions",
    Annotated[tuple[MultipleActionsRow, ...], ROWS],
    (MultipleActionsRow(1, 0), MultipleActionsRow(2, 4), MultipleActionsRow(3, 6)),
    "base",
    "How many actions a turn can hold, and the penalty on each of them.",
    lambda rows: check_spans([(row.actions, row.actions) for row in rows], 1, None),
)
