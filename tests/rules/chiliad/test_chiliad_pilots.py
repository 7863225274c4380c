import pytest

from service.errors import Conflict, Forbidden, Invalid
from tests.support.bench import PLAYER
from tests.support.chiliad_range import (
    AMATEUR,
    MISS,
    L,
    ace,
    add_mech,
    fire,
    firing_range,
    target_number,
    wreck,
)

THRUSTERS = {"ar": 7, "systems": [{"id": "jets", "kind": "thrust_engines"}]}


def duel(pilot, foe=AMATEUR):
    return add_mech(add_mech(firing_range(), "titan", pilot), "foe", foe)


def fighting(pilot, foe=AMATEUR):
    bench = duel(pilot, foe)
    bench.fight(["titan", "gunner"], ["foe"], titan=5, gunner=1, foe=4)
    return bench


def move(bench, how, **more):
    return bench.do("chiliad.move", combatant="titan", move=how, **more)


def initiative(bench):
    return bench.encounter.fighters["titan"].initiative


@pytest.mark.parametrize(("level", "skill"), [("unskilled", 26), ("S", 67), ("T", 82), ("M", 102)])
def test_a_mech_attacks_at_its_pilots_mech_operations(level, skill):
    bench = duel(ace(level, abilities={"dex": 60, "pcn": 45}))
    assert target_number(bench, "titan", "foe") == skill


@pytest.mark.parametrize("sheet", [{"mech_operations": "T"}, {"heavy_weapons": "M"}])
def test_skills_stop_short_without_the_template(sheet):
    with pytest.raises(Conflict, match="Only a Mech Pilot"):
        duel(sheet)


def test_without_the_template_a_mechs_weapons_need_heavy_weapons():
    with pytest.raises(Conflict, match="Heavy Weapons"):
        fire(duel({"mech_operations": "S"}), "foe", L, attacker="titan")


@pytest.mark.parametrize(
    ("pilot", "standing"),
    [
        ({}, (0, False, None)),
        (AMATEUR, (3, False, None)),
        (ace("S"), (1, True, None)),
        (ace("T"), (3, True, None)),
        (ace("M"), (7, True, "MechWolf")),
    ],
)
def test_cips_military_science_and_the_title_follow_the_training_however_it_is_set(pilot, standing):
    training = {"mech_pilot": False, "mech_operations": "unskilled", **pilot}
    edited, adjusted = duel(ace("unskilled")), duel(ace("unskilled"))
    edited.edit("titan-pilot", **training)
    adjusted.adjust("titan-pilot", training)
    for bench in (duel(pilot), edited, adjusted):
        who = bench["titan-pilot"]
        assert (who.mech_operations_cips, who.military_science, who.title) == standing


@pytest.mark.parametrize(
    ("bonus", "budgets"), [(False, [1, 2, 3, 4]), (True, [1, 2, 4, 5])], ids=["usual", "bonus"]
)
def test_the_level_sets_the_actions_a_round(bonus, budgets):
    for level, budget in zip(("unskilled", "S", "T", "M"), budgets, strict=True):
        bench = fighting(ace(level))
        bench.rule("pilot_bonus_action", bonus)
        for _ in range(budget):
            move(bench, "walk")
        with pytest.raises(Conflict, match=f"0 of {budget} actions"):
            move(bench, "twist")


@pytest.mark.parametrize(("how", "cost"), [("walk", 1), ("twist", 1), ("run", 2), ("jump", 2)])
def test_each_move_has_its_cost_and_a_new_round_clears_it(how, cost):
    bench = fighting(ace())
    move(bench, how)
    assert bench["titan.actions_used"] == cost
    bench.next_round()
    assert bench["titan.actions_used"] == 0


def test_outside_an_encounter_actions_are_not_counted():
    assert move(duel({}), "jump").types == ["chiliad.moved"]


def stomp(bench, **dice):
    return bench.do("chiliad.stomp", attacker="titan", target="foe", leg="left_leg", dice=dice)


def test_only_a_master_can_stomp_and_fire_in_one_round():
    master, teacher = fighting(ace("M")), fighting(ace("T"))
    for bench in (master, teacher):
        stomp(bench, attack=[MISS], stomp_back=[MISS])
    assert "chiliad.miss" in fire(master, "foe", MISS, attacker="titan").types
    with pytest.raises(Conflict, match="0 of 3"):
        fire(teacher, "foe", MISS, attacker="titan")


def test_a_stomp_is_sr_10_pr_8_and_hurts_a_leg_at_the_same_target_number():
    bench = duel(ace("T"))
    played = stomp(
        bench, attack=[70], location=[5], wounds=[1] * 3, stomp_back=[40], stomp_wounds=[2] * 4
    )
    hit = played.one("chiliad.hit")
    assert (hit.sr, hit.pr, played.one("chiliad.checked").target_number) == (11, 12, 80)
    assert played.summary == (
        "Titan hits Foe with the stomp: it lands on Foe's left torso, the armor is pierced, "
        "Foe's left torso takes 3 wounds, Titan lands hard, it lands on Titan's left leg, "
        "the armor is pierced, and Titan's left leg takes 8 wounds."
    )


def test_initiative_is_a_d10_each_round():
    bench = fighting(AMATEUR)
    played = bench.next_round(titan=9)
    assert (initiative(bench), {roll.sides for roll in played.all("dice_rolled")}) == (9, {10})


@pytest.mark.parametrize(
    ("level", "foe", "bonus"), [("S", AMATEUR, 1), ("M", AMATEUR, 3), ("M", ace("S"), 0)]
)
def test_a_mech_pilot_gains_initiative_by_level_only_against_other_pilots(level, foe, bonus):
    assert initiative(fighting(ace(level), foe)) == 5 + bonus


def test_the_second_round_of_a_run_has_one_more_initiative_and_the_third_round_does_not():
    bench = fighting(AMATEUR)
    move(bench, "run", keep_running=True)
    bench.next_round(titan=5)
    assert initiative(bench) == 6
    move(bench, "run")
    bench.next_round(titan=5)
    assert initiative(bench) == 5


def test_a_mech_that_took_the_bonus_must_save_two_actions_for_the_run():
    bench = fighting(ace("T"))
    move(bench, "run", keep_running=True)
    bench.next_round()
    fire(bench, "foe", MISS, attacker="titan")
    with pytest.raises(Conflict, match="keep running"):
        move(bench, "walk")
    assert "advised" not in move(bench, "run").types


def test_a_second_run_that_was_not_declared_says_how_to_get_the_bonus():
    bench = fighting(AMATEUR)
    move(bench, "run")
    bench.next_round(titan=5)
    assert "keep_running" in move(bench, "run").one("advised").advice


@pytest.mark.parametrize(("pilot", "number"), [(AMATEUR, 25), (ace("S"), 65)])
def test_only_a_mech_pilot_calls_a_shot_on_the_move_with_no_penalty(pilot, number):
    assert target_number(duel(pilot), "titan", "foe", called_shot="head", moving=True) == number
    bench = fighting(pilot)
    move(bench, "walk")
    assert target_number(bench, "titan", "foe", called_shot="head") == number
    assert not bench["titan.exposed"]


def test_standing_still_to_call_a_shot_gives_enemies_twenty_until_the_next_turn():
    bench = fighting(AMATEUR)
    assert target_number(bench, "titan", "foe", called_shot="head") == 65
    assert [target_number(bench, key, "titan") for key in ("foe", "gunner")] == [85, 50]
    bench.next_round(titan=1, foe=9)
    assert target_number(bench, "foe", "titan") == 85
    while bench.encounter.turn != "titan":
        bench.next_turn()
    assert target_number(bench, "foe", "titan") == 65


@pytest.mark.parametrize(
    ("roll", "outcome"), [(50, ("active", None, None)), (51, ("dead", "titan-pilot", "titan"))]
)
def test_the_pilot_of_a_falling_mech_ejects_on_luck_or_dies(roll, outcome):
    bench = duel(AMATEUR)
    wreck(bench, "head", eject=roll)
    paths = ("titan-pilot.condition", "titan.pilot", "titan-pilot.aboard")
    assert tuple(bench[path] for path in paths) == outcome


@pytest.mark.parametrize(("luck", "awake", "number"), [(50, 1, 65), (90, 1, 90), (50, 0, 50)])
def test_a_waking_mech_pilot_ejects_on_the_higher_of_luck_and_skill(luck, awake, number):
    bench = duel(ace("S", abilities={"lck": luck}))
    bench.adjust("titan-pilot", {"stamina.current": awake})
    assert wreck(bench, "head", eject=1).one("chiliad.checked").target_number == number


@pytest.mark.parametrize("armor", ["smartsuit", "kevlar vest"])
def test_any_armored_pilot_who_fails_to_eject_may_jump_and_falls_at_sr_4_with_no_ar(armor):
    bench = duel({"armor": armor})
    wreck(bench, "head", eject=100, jump=20, fall_wounds=[1] * 4)
    assert (bench["titan-pilot.wound_boxes.current"], bench["titan.pilot"]) == (21, None)


@pytest.mark.parametrize(("pilot", "condition"), [({}, "dead"), (ace(), "active")])
def test_the_jump_is_at_agl_less_thirty_for_all_but_a_mech_pilot(pilot, condition):
    bench = duel({**pilot, "armor": THRUSTERS})
    wreck(bench, "head", eject=100, jump=21)
    assert bench["titan-pilot.condition"] == condition


@pytest.mark.parametrize("broken", [[], ["jets"]])
def test_working_thrust_engines_spare_the_fall(broken):
    bench = duel({"armor": THRUSTERS})
    bench.adjust("titan-pilot", {"armor.malfunctions": broken})
    played = bench.send(
        {"type": "chiliad.eject", "combatant": "titan", "by": "jump", "dice": {"jump": [1]}}
    )
    assert bool(played.faces("fall_wounds")) == bool(broken)


def test_an_unarmored_pilot_cannot_choose_to_jump():
    with pytest.raises(Conflict, match="armored"):
        duel({}).send({"type": "chiliad.eject", "combatant": "titan", "by": "jump"})


def test_a_mech_acts_only_with_a_waking_pilot():
    bench = duel(AMATEUR)
    bench.adjust("titan-pilot", {"condition": "unconscious"})
    with pytest.raises(Conflict, match="pilot cannot act"):
        move(bench, "walk")
    bench.do("retire", combatant="titan-pilot")
    with pytest.raises(Conflict, match="no pilot"):
        move(bench, "walk", override=True)


@pytest.mark.parametrize(
    "seat",
    [
        lambda bench: bench.do("chiliad.board", combatant="foe", pilot="titan-pilot"),
        lambda bench: bench.edit("foe", pilot="titan-pilot"),
        lambda bench: bench.adjust("foe", {"pilot": "titan-pilot"}),
    ],
)
def test_a_pilot_who_takes_another_mech_leaves_the_first(seat):
    bench = duel(AMATEUR)
    seat(bench)
    seats = ("titan.pilot", "foe.pilot", "titan-pilot.aboard", "foe-pilot.aboard")
    assert [bench[path] for path in seats] == [None, "titan-pilot", "foe", None]


def test_a_new_mech_takes_its_pilot_from_the_old_one_and_several_cannot_share_one():
    bench = duel(AMATEUR)
    sheet = {"kind": "mech", "chassis": "sample scout", "pilot": "titan-pilot"}
    played = bench.do("add_combatant", name="Spare", sheet=sheet)
    assert played.summary == "Spare joins the campaign: Titan is left without a pilot."
    with pytest.raises(Invalid, match="share one pilot"):
        bench.do("add_combatant", name="Spare", count=2, sheet=sheet)


def test_a_seat_is_set_on_the_mech_and_holds_only_a_person():
    bench = duel(AMATEUR)
    with pytest.raises(Invalid, match="follows from"):
        bench.adjust("gunner", {"aboard": "titan"})
    with pytest.raises(Invalid, match="must be a person"):
        bench.do("chiliad.board", combatant="titan", pilot="foe")


def test_a_player_boards_their_own_mech_with_their_own_pilot():
    bench = add_mech(duel(AMATEUR), "mine", owner=PLAYER.id)
    for mech, pilot in (("titan", "gunner"), ("mine", "foe-pilot")):
        with pytest.raises(Forbidden, match="not yours"):
            bench.do("chiliad.board", combatant=mech, pilot=pilot, by=PLAYER)
    played = bench.do("chiliad.board", combatant="mine", pilot="gunner", by=PLAYER)
    assert played.summary == "Gunner boards Mine."


def test_a_concealed_mech_keeps_its_armor_and_its_pilots_rolls_from_the_table():
    bench = add_mech(firing_range(sr=40, pr=9), pilot=AMATEUR, visibility="concealed")
    played = bench.do("chiliad.attack", attacker="gunner", target="titan", by=PLAYER, modifier=900)
    public = [
        kind for kind, e in zip(played.types, played.events, strict=True) if "titan" not in e.about
    ]
    assert public == ["dice_rolled", "chiliad.hit", "dice_rolled"]
    assert {roll.seed for roll in played.all("dice_rolled")[2:]} == {"gm"}
