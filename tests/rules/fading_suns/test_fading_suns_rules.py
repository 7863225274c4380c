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
    with pytest.raises(Invalid, match="Row 3") as refusal:
        duel().do("set_house_rule", rule="armor", value=rows)
    assert refusal.value.field == "value[2].defence"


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


@pytest.mark.parametrize(("goal", "face", "result"), [(18, 18, "critical"), (19, 19, "failure")])
def test_eighteen_is_the_best_face(goal, face, result):
    played = duel().do("fading_suns.check", combatant="guard", goal=goal, dice={"goal": [face]})
    assert played.events[-1].result == result


@pytest.mark.parametrize(
    ("die", "faces", "points"), [("d6", [1, 4, 5], 2), ("d20", [5, 13, 14], 2)]
)
def test_an_effect_die_scores_on_four_of_six_or_thirteen_of_twenty(die, faces, points):
    bench = duel("knife")
    bench.rule("effect_die", die)
    assert strike(bench, {"damage": faces}).one("fading_suns.damage_rolled").damage == points
    rolled = bench.do("roll", expression="2+3d", dice={"roll": faces})
    assert rolled.one("expression_rolled").total == 2 + points


@pytest.mark.parametrize(("sheet", "vitality"), [({}, 9), ({"vitality": 12}, 12)])
def test_vitality_is_endurance_plus_five_unless_given(sheet, vitality):
    assert duel(**sheet)["baron.vitality"] == vitality


def test_initiative_is_the_skill_in_use_with_ties_to_wits():
    bench = duel(melee=7, shoot=9, wits=4, weapons=["rapier", "rifle"])
    bench.add("monk", fight=8)
    assert "dice_rolled" not in bench.fight(["guard", "monk"], ["baron"]).types
    assert [fighter.id for fighter in bench.encounter.order] == ["monk", "baron", "guard"]
    bench.do("fading_suns.ready", combatant="baron", weapon="Rifle")
    bench.next_round()
    assert [fighter.id for fighter in bench.encounter.order] == ["baron", "monk", "guard"]


def test_three_actions_take_six_off_and_must_be_declared_first():
    bench = duel()
    bench.fight(["guard"], ["baron"])
    with pytest.raises(Invalid, match="at most 3"):
        bench.do("fading_suns.declare", combatant="guard", actions=4)
    bench.do("fading_suns.declare", combatant="guard", actions=3)
    assert strike(bench, {"goal": [19]}).events[-1].goal == 8
    with pytest.raises(Conflict, match="too late"):
        bench.do("fading_suns.declare", combatant="guard", actions=2)
    bench.next_round()
    assert strike(bench, {"goal": [19]}).events[-1].goal == 14


def test_extreme_range_wounds_and_the_modifier_bear_on_the_goal():
    bench = duel()
    bench.adjust("guard", {"penalty": 3})
    assert strike(bench, {"goal": [19]}, range="extreme", modifier=1).events[-1].goal == 8


@pytest.mark.parametrize(("trait", "goal"), [("other", 9), ("dexterity", 7), ("vigour", 6)])
def test_a_check_takes_wounds_and_only_its_own_armor_penalty(trait, goal):
    bench = duel(armor="full plate")
    bench.adjust("baron", {"penalty": 1})
    played = bench.do("fading_suns.check", combatant="baron", goal=10, trait=trait)
    assert played.events[-1].goal == goal


def test_a_dodge_takes_its_successes_off_the_attacks():
    dice = {"goal": [9], "defense": [4], "damage": [6] * 7}
    hit = strike(duel(), dice, defense=9).one("fading_suns.hit")
    assert (hit.successes, hit.victory_dice) == (5, 1)


def test_the_unconscious_neither_dodge_nor_block():
    bench = duel(hand_shield="small")
    bench.adjust("baron", {"condition": "unconscious"})
    played = strike(bench, defense=18, block=18)
    assert [roll.purpose for roll in played.all("dice_rolled")] == ["goal", "damage"]


@pytest.mark.parametrize(
    ("weapon", "rolled"),
    [
        *((name, True) for name in ("fist", "mace", "long bow", "hand crossbow")),
        *((name, False) for name in ("rifle", "palm laser", "wireblade")),
    ],
)
def test_only_some_weapons_roll_their_victory_dice(weapon, rolled):
    bench = duel(weapon)
    bench.adjust("guard", {f"weapons.{bench['guard'].weapons[0].id}.goal": 14})
    blanks = [6] * (bench["guard"].weapons[0].dice + 2 * rolled)
    played = strike(bench, {"goal": [6], "damage": blanks})
    assert played.one("fading_suns.damage_rolled").damage == (0 if rolled else 2)


@pytest.mark.parametrize(
    ("weapon", "how", "dice"), [("broadsword", "pierce", 2), ("axe", "impact", 3), ("axe", None, 6)]
)
def test_the_manoeuvre_chooses_the_damage_type(weapon, how, dice):
    assert len(strike(duel(weapon, armor="chain"), damage_type=how).faces("armor")) == dice


def test_a_weapon_does_only_its_own_types_of_damage():
    with pytest.raises(Invalid, match="slash or impact"):
        strike(duel("axe"), damage_type="pierce")


def test_a_crows_beak_finds_the_weaker_column_in_either_direction():
    played = strike(duel("crow's beak", armor="polymer knit"))
    assert played.one("fading_suns.armor_rolled").damage_type == "impact"


@pytest.mark.parametrize(
    ("amount", "severity", "penalty"),
    [(3, "light", 1), (4, "light", 0), (5, "heavy", 1), (9, "heavy", 3), (10, "mortal", 0)],
)
def test_a_wound_is_measured_against_endurance_and_vitality(amount, severity, penalty):
    bench = duel()
    played = bench.do("fading_suns.damage", target="baron", amount=amount)
    assert played.one("fading_suns.wounded").severity == severity
    assert (bench["baron.penalty"], bench["baron.vitality"]) == (penalty, 9)
    assert bench["baron.condition"] == ("dead" if severity == "mortal" else "active")


def test_penalties_add_up_to_unconsciousness_and_a_minute_at_a_time_to_death():
    bench = duel()
    for amount, condition in ((9, "active"), (9, "active"), (9, "active"), (1, "unconscious")):
        bench.do("fading_suns.damage", target="baron", amount=amount)
        assert bench["baron.condition"] == condition
    for minutes, after in ((6, (16, "unconscious")), (1, (17, "dead")), (9, (17, "dead"))):
        bench.do("advance_time", minutes=minutes)
        assert (bench["baron.penalty"], bench["baron.condition"]) == after


def test_healing_back_to_vitality_wakes():
    bench = duel()
    bench.adjust("baron", {"penalty": 11})
    for condition in ("unconscious", "active"):
        bench.do("fading_suns.heal", target="baron", amount=1)
        assert bench["baron.condition"] == condition


def test_the_energy_shield_comes_first_then_the_hand_shield_then_the_armor():
    bench = duel(energy_shield="assault", hand_shield="small", armor="chain")
    played = strike(bench, {"shield": [19], "block": [5]}, block=9)
    purposes = [roll.purpose for roll in played.all("dice_rolled")]
    assert purposes == ["goal", "damage", "shield", "block", "hand_shield", "armor"]


def test_a_layer_that_no_damage_reaches_rolls_nothing_and_loses_nothing():
    bench = duel(energy_shield="assault", hand_shield="small", armor="chain")
    assert strike(bench, {"damage": [6] * 6}, block=9).types[-1] == "fading_suns.damage_rolled"
    assert strike(bench, {"shield": [1]}, block=9).types[-1] == "fading_suns.shield_ablated"


def test_a_block_adds_protection_takes_wounds_and_does_nothing_if_it_loses():
    bench = duel(hand_shield="large")
    bench.adjust("baron", {"penalty": 1})
    played = strike(bench, {"block": [1]}, block=5)
    assert played.one("fading_suns.block_rolled").goal == 8
    assert played.one("fading_suns.wounded").damage == 6


def test_a_hand_shield_does_nothing_unless_a_block_is_named():
    assert strike(duel(hand_shield="large")).one("fading_suns.wounded").damage == 6


def test_bulletproofing_helps_only_against_slugs():
    bench = duel(hand_shield={"type": "small", "bulletproof": True})
    assert len(strike(bench, {"block": [2]}, block=5).faces("hand_shield")) == 1


@pytest.mark.parametrize(
    ("weapon", "goal"),
    [("laser pistol", 10), ("medium pistol", 13), ("rapier", 15), ("flux sword", 13)],
)
def test_a_shield_rolls_against_its_rating_less_the_weapons_dice_and_not_its_wounds(weapon, goal):
    bench = duel(weapon, energy_shield="standard")
    bench.adjust("baron", {"penalty": 4})
    assert strike(bench).one("fading_suns.shield_rolled").goal == goal


@pytest.mark.parametrize(("face", "wound"), [(1, 2), (19, 12)])
def test_a_shield_blocks_up_to_its_maximum_and_ablates_either_way(face, wound):
    bench = duel({"id": "maul", "dice": 12}, energy_shield="standard", vitality=50)
    assert strike(bench, {"shield": [face]}).one("fading_suns.wounded").damage == wound
    assert strike(bench).one("fading_suns.shield_rolled").rating == 16


@pytest.mark.parametrize(
    ("weapon", "die", "faces", "bled"),
    [
        ("laser pistol", "d6", [1, 2, 3, 6, 6], 2),
        ("laser pistol", "d20", [1, 6, 7, 20, 20], 2),
        ("flamegun", "d6", [1, 2, 3, 6, 6], 1),
        ("flamegun", "d20", [3, 4, 6, 20, 20], 1),
    ],
)
def test_a_third_of_energy_and_a_sixth_of_fire_bleed_through(weapon, die, faces, bled):
    bench = duel(weapon, energy_shield="standard")
    bench.rule("effect_die", die)
    assert strike(bench, {"shield": [1], "bleed": faces}).one("fading_suns.wounded").damage == bled


def test_a_shield_stops_a_wireblade_and_nothing_bleeds():
    played = strike(duel("wireblade", energy_shield="standard"), {"shield": [1]})
    assert (played.faces("bleed"), played.all("fading_suns.wounded")) == ([], [])


def test_a_spent_shield_rolls_no_more_until_it_is_recharged():
    bench = duel(energy_shield="standard")
    bench.adjust("baron", {"energy_shield.rating": 1})
    strike(bench, {"shield": [1]})
    assert (bench["baron.energy_shield.rating"], strike(bench).faces("shield")) == (0, [])
    bench.do("fading_suns.recharge", target="baron", amount=3)
    assert strike(bench).one("fading_suns.shield_rolled").rating == 3


@pytest.mark.parametrize(
    ("minimum", "weapon", "rating"), [(True, "dirk", 20), (True, "rapier", 19), (False, "dirk", 19)]
)
def test_shield_minimum_lets_weaker_blows_pass_with_no_roll_or_ablation(minimum, weapon, rating):
    bench = duel(weapon, energy_shield="standard")
    bench.rule("shield_minimum", minimum)
    rolled = bool(strike(bench).faces("shield"))
    assert (rolled, bench["baron.energy_shield.rating"]) == (rating < 20, rating)


def test_a_weapon_cannot_be_adjusted_to_do_no_type_of_damage():
    with pytest.raises(Invalid):
        duel().adjust("guard", {"weapons.broadsword.damage_types": []})


def test_an_adjustment_that_sets_the_condition_still_caps_the_shield():
    bench = duel(energy_shield="standard")
    bench.adjust("baron", {"energy_shield.hits": 2, "condition": "unconscious"})
    assert (bench["baron.energy_shield.rating"], bench["baron.condition"]) == (12, "unconscious")
