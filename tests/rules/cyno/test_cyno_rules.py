import pytest

from service.errors import Conflict
from service.rules.cyno import RULESET
from tests.support.bench import Bench


def duel(weapon="two-handed sword", **knight):
    bench = Bench(RULESET)
    bench.add("raider", weapons=[weapon])
    bench.add("knight", **knight)
    return bench


def strike(bench, face, dice=None, **more):
    dice = {"strike": [face], "damage": [3, 4], **(dice or {})}
    return bench.do("cyno.attack", attacker="raider", target="knight", dice=dice, **more)


def wounded(amount):
    bench = duel()
    bench.do("cyno.damage", target="knight", amount=amount)
    return bench


@pytest.mark.parametrize(
    ("face", "modifier", "left"), [(4, 0, 10), (5, 0, 3), (3, 2, 3), (6, -2, 10)]
)
def test_a_strike_over_four_does_full_damage_to_the_unarmored(face, modifier, left):
    bench = duel()
    strike(bench, face, modifier=modifier)
    assert bench["knight.dp.current"] == left


@pytest.mark.parametrize(("face", "outcome"), [(9, "cyno.hit"), (10, "cyno.miss")])
def test_a_defense_that_equals_the_strike_turns_it(face, outcome):
    assert outcome in strike(duel(), 12, {"defense": [face]}, defense=2).types


def test_someone_in_a_coma_cannot_attack_or_defend_but_can_be_hit():
    bench = wounded(10)
    with pytest.raises(Conflict, match="in a coma"):
        bench.do("cyno.attack", attacker="knight", target="raider")
    played = strike(bench, 12, defense=50)
    assert (played.faces("defense"), bench["knight.condition"]) == ([], "dead")


@pytest.mark.parametrize(("face", "left"), [(14, 10), (15, 7), (16, 7), (17, 3)])
def test_a_sword_against_plate_must_beat_a_rating_by_over_ten(face, left):
    bench = duel(armor="plate mail")
    strike(bench, face)
    assert bench["knight.dp.current"] == left


def test_the_published_example_shows_its_arithmetic():
    assert strike(duel(armor="plate mail"), 15).one("cyno.penetration").working == (
        "15 + 14 - 20 = 9, not over 10: not pierced; "
        "15 + 14 - 18 = 11, over 10: the shock goes through"
    )


def test_damage_is_rolled_after_penetration_and_not_for_a_stopped_blow():
    assert strike(duel(armor="plate mail"), 14).types[-1] == "cyno.penetration"
    assert strike(duel(armor="plate mail"), 17).types[2:4] == ["cyno.penetration", "dice_rolled"]


def test_damage_is_never_negative():
    played = strike(duel({"id": "twig", "damage": "2d4-9"}), 12)
    assert played.summary == "Raider hits Knight with the twig: Knight loses no DP."


@pytest.mark.parametrize(
    ("amount", "condition"), [(9, "active"), (10, "coma"), (14, "coma"), (15, "dead")]
)
def test_damage_points_go_below_zero_and_set_the_condition(amount, condition):
    knight = wounded(amount)["knight"]
    assert (knight.dp.current, knight.condition) == (10 - amount, condition)


@pytest.mark.parametrize(("spans", "left"), [([59], 0), ([59, 1], -1), ([120], -2), ([43_200], -5)])
def test_a_coma_costs_a_point_for_each_full_hour_until_death(spans, left):
    bench = wounded(10)
    for minutes in spans:
        bench.do("advance_time", minutes=minutes)
    assert bench["knight.dp.current"] == left


def test_stabilising_stops_the_loss_until_a_new_wound():
    bench = wounded(10)
    bench.do("cyno.stabilise", target="knight")
    bench.do("advance_time", minutes=600)
    bench.do("cyno.damage", target="knight", amount=1)
    bench.do("advance_time", minutes=60)
    assert bench["knight.dp.current"] == -2


def test_only_someone_in_a_coma_can_be_stabilised():
    with pytest.raises(Conflict, match="not in a coma"):
        duel().do("cyno.stabilise", target="knight")


@pytest.mark.parametrize(
    ("amount", "after"), [(2, (0, "coma")), (3, (1, "active")), (99, (10, "active"))]
)
def test_healing_above_zero_wakes_and_stops_at_the_maximum(amount, after):
    bench = wounded(12)
    bench.do("cyno.heal", target="knight", amount=amount)
    assert (bench["knight.dp.current"], bench["knight.condition"]) == after


def test_the_dead_are_not_healed():
    with pytest.raises(Conflict, match="dead"):
        wounded(15).do("cyno.heal", target="knight")


def test_someone_whom_a_house_rule_leaves_past_the_line_dies_of_the_next_loss():
    bench = wounded(13)
    bench.rule("dead_at", -2)
    assert bench["knight.condition"] == "coma"
    bench.do("advance_time", minutes=60)
    assert bench["knight.condition"] == "dead"


def test_initiative_is_a_d20_plus_the_bonus_rolled_once():
    bench = duel(initiative=3)
    bench.fight(["raider"], ["knight"], raider=20, knight=18)
    assert [(f.id, f.initiative) for f in bench.encounter.order] == [("knight", 21), ("raider", 20)]
    assert "dice_rolled" not in bench.next_round().types


@pytest.mark.parametrize(("face", "success"), [(12, False), (13, True)])
def test_a_check_must_reach_its_difficulty(face, success):
    played = duel().do(
        "cyno.check", combatant="knight", difficulty=15, modifier=2, dice={"check": [face]}
    )
    assert played.one("cyno.checked").success is success


def test_the_catalogue_has_its_numbers():
    weapons, armor = (shelf.items for shelf in RULESET.shelves)
    assert {name: (w.damage, w.penetration) for name, w in weapons.items()} == {
        "two-handed sword": ("2d8", 14),
        "battle axe": ("3d4", 13),
        "bow": ("1d8", 12),
        "longbow": ("1d10", 13),
        "club": ("1d4", 8),
        "spiked club": ("1d6", 12),
    }
    assert {name: (a.vp, a.tp) for name, a in armor.items()} == {
        "plate mail": (18, 20),
        "chain mail": (14, 16),
        "leather": (10, 12),
        "clothing": (3, 4),
    }
