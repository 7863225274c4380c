import pytest

from projections.fields import as_json
from service.errors import Conflict, Invalid
from service.rules.fading_suns import RULESET
from tests.support.bench import PLAYER, Bench


def duel(weapon="broadsword", **baron):
    bench = Bench(RULESET)
    bench.add("guard", dexterity=7, melee=7, shoot=7, weapons=[weapon], owner=PLAYER.id)
    bench.add("baron", endurance=4, **baron)
    return bench


def strike(bench, dice=None, **more):
    dice = {"goal": [2], "damage": [1] * bench["guard"].weapons[0].dice, **(dice or {})}
    return bench.do("fading_suns.attack", attacker="guard", target="baron", dice=dice, **more)


@pytest.mark.parametrize(
    ("goal", "face", "result", "victory"),
    [
        (10, 9, "success", 3),
        (10, 10, "critical", 6),
        (10, 11, "failure", 0),
        (-3, 1, "success", 0),
        (25, 19, "failure", 0),
        (25, 20, "fumble", 0),
        (24, 18, "critical", 16),
        (21, 3, "success", 2),
    ],
)
def test_a_goal_roll_earns_victory_dice(goal, face, result, victory):
    played = duel().do("fading_suns.check", combatant="guard", goal=goal, dice={"goal": [face]})
    assert (played.events[-1].result, played.events[-1].victory_dice) == (result, victory)


def test_range_armor_and_a_heavy_shield_hinder_an_attack():
    bench = duel()
    bench.do("change_gear", combatant="guard", gear={"armor": "Chain", "hand_shield": "large"})
    miss = strike(bench, {"goal": [19]}, range="long").one("fading_suns.miss")
    assert miss.goal == 14 - 2 - 1 - 8 - 2


def test_a_dodge_that_leaves_no_successes_is_a_miss():
    assert "fading_suns.miss" in strike(duel(), {"defense": [2]}, defense=9).types


@pytest.mark.parametrize(
    ("weapon", "dice"), [("broadsword", 7), ("crow's beak", 5), ("flamegun", 3)]
)
def test_armor_rolls_its_column_for_the_blow(weapon, dice):
    assert len(strike(duel(weapon, armor="full plate")).faces("armor")) == dice


def test_a_wireblade_ignores_armor():
    assert strike(duel("wireblade", armor="chain")).one("fading_suns.wounded").damage == 8


@pytest.mark.parametrize(("weapon", "defence"), [("rifle", (3, 3)), ("mace", (2, 0))])
def test_polymer_knits_original_defence_is_better_against_slugs(weapon, defence):
    bench = duel(weapon, armor="polymer knit")
    bench.do("set_house_rule", rule="armor_model", value="original")
    rolled = strike(bench).one("fading_suns.armor_rolled")
    assert (rolled.points, rolled.dice) == defence


def test_a_tied_block_wins_and_bulletproofing_adds_three_dice():
    bench = duel("rifle", hand_shield={"type": "small", "bulletproof": True})
    played = strike(bench, {"block": [2], "hand_shield": [1, 1, 1, 6]}, block=5)
    assert played.one("fading_suns.wounded").damage == 2


def test_a_fumbled_shield_ricochets_ablates_and_can_be_recharged():
    bench = duel(energy_shield="Standard")
    assert "fading_suns.ricochet" in strike(bench, {"shield": [20]}).types
    assert (bench["baron.energy_shield.rating"], bench["baron.penalty"]) == (18, 2)
    bench.do("fading_suns.recharge", target="baron", amount=50)
    assert bench["baron.energy_shield.rating"] == 20


def test_editing_a_suits_material_looks_its_numbers_up_again():
    bench = duel(armor="chain")
    bench.do("edit_sheet", combatant="baron", sheet={"armor": {"material": "ceramsteel"}})
    armor = bench["baron"].armor
    assert (armor.energy, armor.defence, armor.dex_penalty) == (8, "7+7d", 5)


def test_an_unreadable_defence_is_refused_by_its_row():
    rows = as_json(next(rule.default for rule in RULESET.house_rules if rule.name == "armor"))
    rows[2]["defence"] = "lots"
    with pytest.raises(Invalid, match="Row 3"):
        duel().do("set_house_rule", rule="armor", value=rows)


def test_two_declared_actions_take_four_off_each_and_allow_no_third():
    bench = duel()
    bench.do("start_encounter", sides={"all": ["guard", "baron"]})
    bench.do("fading_suns.declare", combatant="guard", actions=2)
    assert [strike(bench, {"goal": [19]}).events[-1].goal for _ in range(2)] == [10, 10]
    with pytest.raises(Conflict, match="no action left"):
        strike(bench)


def test_stabilising_stops_the_clock_until_a_new_penalty():
    bench = duel()
    bench.do("adjust", combatant="baron", set={"penalty": 10}, reason="A fall")
    bench.do("fading_suns.stabilise", target="baron")
    bench.do("advance_time", minutes=43_200)
    bench.do("fading_suns.damage", target="baron", amount=1)
    assert bench["baron.penalty"] == 11
    bench.do("advance_time", minutes=43_200)
    assert (bench["baron.penalty"], bench["baron.condition"]) == (17, "dead")


def test_a_kept_mortal_wound_still_kills():
    bench = duel(vitality=50)
    bench.keep(duel().do("fading_suns.damage", target="baron", amount=10))
    assert bench["baron.condition"] == "dead"


def test_a_concealed_target_colours_only_what_follows_the_damage_roll():
    played = strike(duel(armor="chain", visibility="concealed"), by=PLAYER)
    assert played.one("fading_suns.hit").about == ("guard",)
    assert [roll.seed for roll in played.all("dice_rolled")] == ["table", "table", "gm"]
