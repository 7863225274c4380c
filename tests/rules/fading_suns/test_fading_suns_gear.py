from operator import attrgetter

import pytest

from service.errors import Conflict, Invalid
from service.rules.fading_suns import RULESET
from service.rules.fading_suns.catalogue import WEAPONS
from tests.support.bench import Bench

SUIT = attrgetter("slash", "pierce", "impact", "energy", "defence", "dex_penalty", "vigour_penalty")


def wearing(**gear):
    bench = Bench(RULESET)
    bench.add("baron", **gear)
    return bench["baron"]


@pytest.mark.parametrize(
    ("armor", "numbers"),
    [
        ("heavy_clothes", (0, 0, 1, 1, "2", 0, 0)),
        ("padded", (1, 1, 3, 2, "2+2d", 0, 0)),
        ("hard leather", (3, 1, 2, 1, "2+2d", 0, 0)),
        ("partial plate", (5, 3, 4, 2, "3+3d", 1, 1)),
        ("chain", (6, 2, 3, 2, "4+4d", 1, 2)),
        ("full plate", (7, 5, 6, 3, "5+5d", 2, 3)),
        ("synthsilk", (3, 3, 0, 3, "2+2d", 0, 0)),
        ("stiffsynth", (5, 5, 5, 3, "4+4d", 1, 0)),
        ("polymer knit", (2, 5, 1, 2, "2", 0, 0)),
        ("plastic partial plate", (5, 3, 5, 3, "3+3d", 0, 1)),
        ("plastic chain", (6, 2, 4, 3, "4+4d", 1, 2)),
        ("ceramsteel full plate", (9, 9, 8, 9, "7+7d", 5, 5)),
        ({"type": "chain", "material": "ceramsteel", "powered": True}, (8, 6, 5, 8, "7+7d", 0, 0)),
    ],
)
def test_each_suit_has_its_numbers(armor, numbers):
    assert SUIT(wearing(armor=armor).armor) == numbers


def test_ceramsteel_weighs_half_as_much_again_and_plastic_half():
    suits = ("chain", "ceramsteel chain", "plastic chain")
    assert [wearing(armor=suit).armor.weight_percent for suit in suits] == [100, 150, 50]


@pytest.mark.parametrize(
    ("armor", "cause"),
    [
        ({"type": "padded", "material": "plastic"}, "does not come in plastic"),
        ({"type": "chain", "powered": True}, "Only a ceramsteel suit"),
    ],
)
def test_a_suit_that_is_not_made_is_refused_on_a_sheet_and_in_the_catalogue(armor, cause):
    with pytest.raises(Invalid, match=cause):
        wearing(armor=armor)
    with pytest.raises(Invalid, match=cause):
        Bench(RULESET).do("add_gear", shelf="armor", name="Oddity", item=armor)


@pytest.mark.parametrize(
    ("size", "numbers", "plastic"),
    [
        ("small", (1, "1+1d", 2, 1, "S"), 1),
        ("normal", (2, "3+3d", 4, 3, "M"), 2),
        ("large", (4, "5+5d", 8, 5, "L-XL"), 4),
    ],
)
def test_each_hand_shield_has_its_numbers_in_each_material(size, numbers, plastic):
    read = attrgetter("protection", "defence", "penalty", "strength", "size")
    assert read(wearing(hand_shield=f"{size} shield").hand_shield) == numbers
    assert wearing(hand_shield={"type": size, "material": "plastic"}).hand_shield.penalty == plastic
    heavy = wearing(hand_shield={"type": size, "material": "ceramsteel"}).hand_shield
    assert (heavy.protection, heavy.penalty) == (numbers[0] + 2, numbers[2] + 2)


@pytest.mark.parametrize(
    ("kind", "numbers"),
    [
        ("standard", (5, 10, 10, 20, False)),
        ("duelling", (5, 10, 15, 25, True)),
        ("assault", (5, 15, 20, 30, False)),
        ("Battle Shield", (5, 20, 30, 40, False)),
    ],
)
def test_each_energy_shield_has_its_numbers(kind, numbers):
    read = attrgetter("minimum", "maximum", "hits", "rating", "concealable")
    assert read(wearing(energy_shield=kind).energy_shield) == numbers


@pytest.mark.parametrize(
    ("suits", "too_light", "enough"),
    [
        (["heavy clothes", "synthsilk", "polymer knit"], None, "standard"),
        (["padded", "hard leather", "partial plate", "chain"], "duelling", "assault"),
        (["stiffsynth", "plastic full plate"], "standard", "assault"),
        (["full plate", "ceramsteel chain"], "assault", "battle"),
    ],
)
def test_a_shield_goes_only_with_some_armor_and_the_refusal_names_both(suits, too_light, enough):
    for suit in suits:
        assert wearing(armor=suit, energy_shield=enough).energy_shield.type == enough
        if too_light:
            with pytest.raises(Conflict, match=f"{too_light} shield cannot be worn with {suit}"):
                wearing(armor=suit, energy_shield=too_light)


def test_the_weapons_have_their_dice():
    by_dice = {
        2: "fist",
        3: "knife, derringer, palm laser, hand crossbow",
        4: "dirk, club, staff, flail, hunting bow, light pistol",
        5: "rapier, spear, mace, medium pistol, laser pistol, flamegun, crow's beak",
        6: "broadsword, katana, long bow, medium crossbow, heavy pistol, rifle",
        7: "axe, flux sword, assault rifle, laser rifle, blaster pistol",
        8: "two-handed sword, wireblade, heavy crossbow, sniper rifle, shotgun, assault laser",
        9: "blaster rifle",
    }
    expected = {name: dice for dice, names in by_dice.items() for name in names.split(", ")}
    assert {name: weapon.dice for name, weapon in WEAPONS.items.items()} == expected


@pytest.mark.parametrize(
    ("name", "category", "damage"),
    [
        ("blaster rifle", "energy", "energy"),
        ("flux sword", "speciality", "energy"),
        ("flamegun", "speciality", "fire"),
        ("wireblade", "speciality", "slash"),
        ("shotgun", "slug", "pierce"),
        ("long bow", "bow", "pierce"),
        ("heavy crossbow", "crossbow", "pierce"),
        ("spear", "melee", "pierce"),
        ("flail", "melee", "impact"),
        ("fist", "fight", "impact"),
    ],
)
def test_the_weapons_have_their_kinds(name, category, damage):
    (weapon,) = wearing(weapons=[name]).weapons
    assert (weapon.category, weapon.damage_types) == (category, (damage,))
