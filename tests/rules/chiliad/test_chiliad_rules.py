import pytest

from service.errors import Conflict, Invalid
from service.rules.chiliad import RULESET
from tests.support import random_chiliad
from tests.support.bench import Bench


@pytest.fixture
def bench():
    bench = Bench(RULESET)
    for arrival in random_chiliad.cast():
        bench.do(**arrival)
    return bench


def fire(bench, attacker, target, roll, dice=None, **options):
    return bench.do(
        "chiliad.attack",
        attacker=attacker,
        target=target,
        dice={"attack": [roll], **(dice or {})},
        **options,
    )


def allow(bench, rule):
    bench.do("set_house_rule", rule=rule, value=True)


@pytest.mark.parametrize(("roll", "ar"), [(20, 7), (2, 5)])
def test_a_blunt_weapon_lowers_ar_only_on_a_c(bench, roll, ar):
    fire(bench, "wolf", "lynx", roll)
    assert bench["lynx.armor.ar.current"] == ar


def test_flat_armor_loss_makes_a_c_cost_one_ar(bench):
    allow(bench, "flat_armor_loss")
    fire(bench, "wolf", "lynx", 2)
    assert bench["lynx.armor.ar.current"] == 6


@pytest.mark.parametrize("sealed", [True, False])
def test_gas_ignores_armor_unless_it_is_sealed(bench, sealed):
    bench.add("diver", armor={"ar": 9, "sealed": sealed})
    fire(bench, "cub", "diver", 2)
    assert (bench["diver.stamina.current"] == 50, bench["diver.armor.ar.current"]) == (sealed, 9)


def test_a_typed_pr_cell_replaces_the_multiplier_before_range(bench):
    bench.do("set_house_rule", rule="pr_cells", value=[{"pr": 4, "result": "C", "pr_result": 21}])
    assert fire(bench, "lynx", "tank", 2, weapon="rifle", range="far").one("chiliad.hit").pr == 10


def test_recoil_takes_the_excess_over_str_off_the_target(bench):
    allow(bench, "recoil")
    assert fire(bench, "lynx", "tank", 99, weapon="railgun").one("chiliad.miss").target_number == 4


def test_the_off_hand_fires_at_an_eighth_when_both_weapons_fire(bench):
    allow(bench, "two_weapons")
    played = fire(bench, "lynx", "tank", 99, weapon="rifle", hand="off", both_weapons=True)
    assert played.one("chiliad.miss").target_number == 6


def test_later_rounds_of_a_burst_hit_on_nine_or_ten(bench):
    allow(bench, "burst_fire")
    played = fire(bench, "lynx", "tank", 48, {"burst": [8, 9, 10]}, weapon="rifle", burst=4)
    assert len(played.all("chiliad.penetration")) == 3


def test_a_diving_blow_on_armor_hurts_the_diver(bench):
    allow(bench, "diving_blow")
    fire(bench, "cub", "lynx", 48, {"diving_wounds": [1, 2]}, diving_blow=True)
    assert bench["cub.wound_boxes.current"] == 22


@pytest.mark.parametrize(("mech", "number"), [("scout", 25), ("titan", 100)])
def test_only_a_mech_pilot_calls_a_shot_on_the_move_with_no_penalty(bench, mech, number):
    played = fire(bench, mech, "titan", 100, called_shot="head", moving=True)
    assert played.one("chiliad.miss").target_number == number


def test_standing_still_to_call_a_shot_gives_enemies_twenty(bench):
    bench.do("start_encounter", sides={"red": ["scout"], "blue": ["titan"]})
    fire(bench, "scout", "titan", 100, called_shot="head")
    assert fire(bench, "titan", "scout", 100).one("chiliad.miss").target_number == 120


def test_a_mech_pilot_gains_initiative_by_level_against_other_pilots(bench):
    bench.do(
        "start_encounter",
        sides={"red": ["scout"], "blue": ["titan"]},
        dice={"initiative:titan": [4]},
    )
    assert bench.state.get("game:encounter").fighters["titan"].initiative == 7


def test_a_smartsuit_pilot_who_fails_to_eject_jumps_and_falls(bench):
    dice = {"eject": [100], "jump": [50], "fall_wounds": [1, 1, 1, 1]}
    bench.do("chiliad.damage", target="titan", area="head", amount=99, dice=dice)
    assert (bench["wolf.wound_boxes.current"], bench["titan.pilot"]) == (21, None)


def test_a_weapon_in_a_disabled_area_cannot_fire(bench):
    bench.do("chiliad.damage", target="scout", area="right_arm", amount=99, dice={"ammo_luck": [1]})
    with pytest.raises(Conflict, match="cannot fire"):
        fire(bench, "scout", "titan", 5)


def test_mech_operations_stops_at_s_without_the_template(bench):
    with pytest.raises(Conflict, match="past S"):
        bench.add("clerk", mech_operations="T")


def test_a_handgun_over_pr_five_gets_advice_and_is_still_carried(bench):
    played = bench.add("spy", weapons=[{"id": "gun", "sr": 4, "pr": 6, "category": "handgun"}])
    assert played.types == ["advised", "combatant_added"]


def test_a_misspelt_chassis_gets_a_suggestion(bench):
    with pytest.raises(Invalid, match="sample scout"):
        bench.add("new", kind="mech", chassis="sampel scout")
