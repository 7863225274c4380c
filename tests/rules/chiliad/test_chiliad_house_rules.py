import pytest

from projections.fields import as_json
from service.dice.cup import MOST_DICE
from service.errors import Conflict, Invalid
from service.rules.chiliad import house_rules
from tests.support.chiliad_range import MISS, C, L, add_mech, fire, firing_range, target_number


def allowing(rule, value=True, armor=None, **weapon):
    bench = firing_range(**weapon)
    bench.add("lynx", armor=armor)
    bench.rule(rule, value)
    return bench


def damage_rows(*srs, stamina="1d6"):
    return [{"sr": sr, "stamina": stamina, "wounds": "2"} for sr in srs]


def spans(*bounds):
    return [{"low": low, "high": high, "area": "left_leg"} for low, high in bounds]


@pytest.mark.parametrize("option", [{"diving_blow": True}, {"hand": "off"}, {"burst": 3}])
def test_the_optional_rules_start_off(option):
    with pytest.raises(Conflict, match="is off"):
        fire(allowing("recoil"), "lynx", L, **option)


@pytest.mark.parametrize(("armor", "left"), [(None, 25), ("kevlar vest", 22)])
def test_a_diving_blow_has_sr_str_over_twenty_and_armor_hurts_the_diver_as_much(armor, left):
    bench = allowing("diving_blow", armor=armor)
    played = fire(bench, "lynx", L, {"diving_wounds": [1, 2]}, diving_blow=True)
    assert (played.one("chiliad.hit").sr, bench["gunner.wound_boxes.current"]) == (2, left)


@pytest.mark.parametrize(
    ("on", "weapon", "number"),
    [(1, {"sr": 6}, 50), (1, {"sr": 8}, 36), (0, {"sr": 8}, 50), (1, {"sr": 8, "blunt": True}, 50)],
)
def test_recoil_takes_the_excess_of_eight_sr_over_str_off_the_target(on, weapon, number):
    assert target_number(allowing("recoil", bool(on), **weapon), "gunner", "lynx") == number


@pytest.mark.parametrize(
    ("hand", "both", "ambidextrous", "number"),
    [
        ("main", 0, 0, 80),
        ("off", 0, 0, 20),
        ("main", 1, 0, 20),
        ("off", 1, 0, 10),
        ("off", 1, 1, 20),
    ],
)
def test_two_weapons_divide_the_skill(hand, both, ambidextrous, number):
    bench = allowing("two_weapons", skill=80)
    bench.edit("gunner", shots=2, ambidextrous=bool(ambidextrous))
    assert target_number(bench, "gunner", "lynx", hand=hand, both_weapons=bool(both)) == number


def test_with_two_weapons_str_counts_ten_less_for_recoil():
    bench = allowing("two_weapons", sr=6)
    bench.rule("recoil")
    assert target_number(bench, "gunner", "lynx", hand="main") == 42


def test_only_one_of_two_weapons_fires_in_a_round():
    bench = allowing("two_weapons")
    bench.edit("gunner", shots=2)
    bench.fight(["gunner"], ["lynx"])
    fire(bench, "lynx", MISS, hand="main")
    with pytest.raises(Conflict, match="Only one weapon"):
        fire(bench, "lynx", MISS, hand="off")


def test_firing_both_takes_two_shots_a_round_and_allows_no_called_shot():
    bench = add_mech(allowing("two_weapons"))
    with pytest.raises(Conflict, match="more than one shot"):
        fire(bench, "titan", C, both_weapons=True)
    bench.edit("gunner", shots=2)
    with pytest.raises(Conflict, match="No shot can be called"):
        fire(bench, "titan", C, both_weapons=True, called_shot="head")


def test_later_rounds_of_a_burst_hit_on_nine_or_ten_as_ls_against_the_armor_as_it_stands():
    bench = allowing("burst_fire", armor={"ar": 7})
    played = fire(bench, "lynx", C, {"burst": [8, 9, 10]}, burst=4)
    blows = [(each.ar, each.sr, each.pr) for each in played.all("chiliad.penetration")]
    assert blows == [(7, 9, 12), (5, 5, 4), (5, 5, 4)]


def test_a_burst_that_misses_rolls_no_more():
    assert not fire(allowing("burst_fire"), "lynx", MISS, burst=9).faces("burst")


def test_a_burst_that_could_pass_the_dice_limit_is_refused_before_any_roll():
    with pytest.raises(Invalid, match="2,000"):
        fire(allowing("burst_fire", sr=50), "lynx", L, burst=30)


def test_exploding_damage_stays_within_the_dice_limit():
    bench = allowing("damage", damage_rows(*range(6), stamina="100d2!"))
    bench.rule("burst_fire")
    rolls = fire(bench, "lynx", L, {"burst": [10] * 14}, burst=15).all("dice_rolled")
    assert 1_500 < sum(len(roll.faces) for roll in rolls) <= MOST_DICE


def test_a_typed_pr_cell_replaces_the_multiplier_before_range():
    bench = allowing("pr_cells", [{"pr": 4, "result": "C", "pr_result": 21}])
    assert fire(bench, "lynx", C, range="far").one("chiliad.hit").pr == 10


def test_a_decimal_multiplier_is_exact():
    rows = [{**row, "pr_multiplier": 1.15} for row in as_json(house_rules.RESULTS.default)]
    assert fire(allowing("results", rows, pr=100), "lynx", L).one("chiliad.hit").pr == 115


@pytest.mark.parametrize(("sr", "dice"), [(1, 1), (2, 3)])
def test_a_typed_damage_table_holds_as_far_as_it_goes(sr, dice):
    played = fire(allowing("damage", damage_rows(1, 0), sr=sr), "lynx", L)
    assert len(played.faces("stamina")) == dice
    assert ("past the table" in played.one("chiliad.stamina_lost").working) == (sr == 2)


def test_typed_check_bands_replace_the_formula():
    bench = allowing("check_bands", [{"low": 1, "high": 60, "c": 48, "h": 49, "m": 49}])
    assert fire(bench, "lynx", 48).one("chiliad.hit").result == "C"


def test_a_location_table_sets_the_size_of_its_die():
    played = fire(add_mech(allowing("location", spans((1, 20)))), "titan", L, {"location": [20]})
    assert played.one("chiliad.location").area == "left_leg"


@pytest.mark.parametrize(
    ("rule", "rows", "cause"),
    [
        ("damage", damage_rows(0, 1, 3), "Row 3: there is a gap before it: no row covers 2"),
        ("damage", damage_rows(1, 2), "Row 1: there is a gap before it: no row covers 0"),
        ("damage", damage_rows(0, 1, 1), "Row 3: it overlaps"),
        ("damage", damage_rows(0) + damage_rows(1, stamina="lots"), "Row 2: .*lots"),
        ("damage", damage_rows(0, stamina="101d6"), "Row 1: a cell rolls at most"),
        ("damage", [*damage_rows(0), {"sr": "one"}], "Row 2: .*whole number"),
        ("damage", [], "no rows"),
        ("location", spans((1, 4), (6, 10)), "Row 2: there is a gap"),
        ("location", spans((1, 4), (4, 10)), "Row 2: it overlaps"),
        ("location", spans((4, 1)), "Row 1: it runs backwards"),
        ("results", as_json(house_rules.RESULTS.default[:3]), "no row for C"),
        ("ranges", as_json(house_rules.RANGES.default * 2), "Row 5: it repeats point_blank"),
        ("check_bands", [{"low": 1, "high": 9, "c": 5, "h": 4, "m": 6}], "Row 1: c, h and m"),
    ],
)
def test_a_table_that_cannot_be_played_is_refused_naming_the_row(rule, rows, cause):
    with pytest.raises(Invalid, match=cause):
        allowing(rule, rows)
