import pytest

from service.errors import Conflict, Forbidden, Invalid
from service.rules.chiliad.chassis import CHASSIS
from tests.support.bench import PLAYER
from tests.support.chiliad_range import (
    AMATEUR,
    C,
    H,
    L,
    ace,
    add_mech,
    fire,
    firing_range,
    wreck,
)

FRAIL = {"wb": 1}
LOADED = {"wb": 1, "ammo": True}


def titan(pilot=None, **areas):
    return add_mech(firing_range(sr=10, pr=9), pilot=pilot, **areas)


def tank(ar=8, sealed=False, **weapon):
    bench = firing_range(**{"sr": 10, "pr": 9, **weapon})
    systems, gun = [{"id": "tracks"}, {"id": "radio"}], {"id": "gun", "sr": 9, "skill": 71}
    bench.add("tank", kind="vehicle", ar=ar, wb=40, sealed=sealed, systems=systems, weapons=[gun])
    return bench


def located(played):
    return played.one("chiliad.location").area


@pytest.mark.parametrize(
    ("machine", "dice"), [({"pr": 8}, 0), ({"sr": 8}, 0), ({}, 2), ({"ar": 0, "pr": 0}, 10)]
)
def test_a_pierced_machine_takes_wounds_at_sr_less_ar_and_no_stamina(machine, dice):
    played = fire(tank(**machine), "tank", L)
    assert (len(played.faces("wounds")), played.faces("stamina")) == (dice, [])


@pytest.mark.parametrize(("roll", "ar"), [(H, 8), (C, 7)])
def test_only_a_c_lowers_a_machines_ar_and_by_one(roll, ar):
    bench = tank()
    fire(bench, "tank", roll)
    assert bench["tank.ar.current"] == ar


def test_a_vehicles_systems_fail_at_each_quarter_with_no_area_roll():
    bench = tank(sr=0)
    assert "chiliad.malfunction" not in fire(bench, "tank", C).types
    played = fire(bench, "tank", C, {"malfunction_system": [2]})
    assert (bench["tank.malfunctions"], played.faces("malfunction_area")) == (["radio"], [])


@pytest.mark.parametrize(("sealed", "dice"), [(False, 10), (True, 0)])
def test_chemicals_ignore_a_machines_ar_unless_it_is_sealed(sealed, dice):
    assert len(fire(tank(sealed=sealed, chemical=True), "tank", L).faces("wounds")) == dice


def test_a_mech_is_sealed_unless_its_sheet_says_otherwise():
    assert titan()["titan.sealed"] is True


def test_a_vehicle_attacks_at_its_weapons_skill_until_it_is_destroyed():
    bench = tank()
    assert fire(bench, "gunner", 100, attacker="tank").one("chiliad.miss").target_number == 71
    bench.do("chiliad.damage", target="tank", amount=40)
    with pytest.raises(Conflict, match="destroyed"):
        fire(bench, "gunner", L, attacker="tank")


def test_a_mechs_malfunctions_are_counted_and_fall_by_area():
    systems = {"systems": [{"id": "winch"}]}
    bench = add_mech(firing_range(sr=0, pr=9), left_arm=systems, left_leg=systems)
    for face in (7, 9, 7, 8, 8):
        fire(bench, "titan", C, {"location": [face]})
    areas = ("left_arm", "left_leg", "right_arm")
    assert [bench[f"titan.areas.{a}.malfunctions"] for a in areas] == [["winch"], [], []]


def test_the_power_supply_must_sit_in_the_front_torso():
    with pytest.raises(Conflict, match="front torso") as refusal:
        titan(left_arm={"systems": [{"name": "Power supply"}]})
    assert refusal.value.field == "sheet.areas.left_arm.systems"


def test_there_are_four_sample_chassis_and_an_area_can_replace_theirs():
    bench = firing_range()
    assert len(CHASSIS.items) == 4
    for n, name in enumerate(CHASSIS.items):
        bench.add(f"m{n}", kind="mech", chassis=name.upper(), areas={"head": {"ar": 1, "wb": 2}})
        assert (bench[f"m{n}.chassis"], bench[f"m{n}.areas.head.wb.max"]) == (name, 2)


@pytest.mark.parametrize(
    ("sheet", "cause"), [({}, "all nine areas"), ({"chassis": "sampel scout"}, "sample scout")]
)
def test_a_mech_needs_a_known_chassis_or_nine_areas(sheet, cause):
    with pytest.raises(Invalid, match=cause):
        firing_range().add("new", kind="mech", **sheet)


def test_editing_the_chassis_refits_the_mech_and_keeps_its_damage():
    bench = firing_range()
    bench.add("titan", kind="mech", chassis="sample scout")
    bench.do("chiliad.damage", target="titan", area="left_leg", amount=5)
    bench.edit("titan", chassis="sample bastion")
    assert bench["titan.areas.left_leg.wb"] == {"current": 35, "max": 40}


def test_a_d10_finds_every_area_but_the_head():
    bench = titan()
    assert [located(fire(bench, "titan", L, {"location": [n]})) for n in range(1, 11)] == [
        *["front_torso"] * 3,
        *("back_torso", "left_torso", "right_torso"),
        *("left_arm", "right_arm", "left_leg", "right_leg"),
    ]


@pytest.mark.parametrize(("face", "area"), [(1, "back_torso"), (4, "front_torso"), (7, "left_arm")])
def test_from_behind_the_front_and_the_back_swap(face, area):
    assert located(fire(titan(), "titan", L, {"location": [face]}, from_behind=True)) == area


@pytest.mark.parametrize(("roll", "area"), [(C, "head"), (H, "left_leg")])
def test_a_called_shot_needs_a_c_and_otherwise_lands_at_random(roll, area):
    assert located(fire(titan(), "titan", roll, {"location": [9]}, called_shot="head")) == area


def test_only_a_mech_has_areas_to_call():
    with pytest.raises(Invalid, match="Only a mech"):
        fire(tank(), "tank", C, called_shot="head")


@pytest.mark.parametrize(
    ("lost", "inward"),
    [
        (["left_arm"], "left_torso"),
        (["left_leg"], "left_torso"),
        (["right_arm"], "right_torso"),
        (["right_leg"], "right_torso"),
        (["back_torso"], "front_torso"),
        (["head"], "front_torso"),
        (["left_arm", "left_torso"], "front_torso"),
    ],
)
def test_a_hit_on_a_lost_area_moves_inward(lost, inward):
    bench = titan()
    for area in lost:
        wreck(bench, area)
    assert located(fire(bench, "titan", C, called_shot=lost[0])) == inward


def test_an_area_at_zero_is_disabled_and_its_surplus_wounds_go_nowhere():
    bench = titan(left_arm=FRAIL)
    fire(bench, "titan", L, {"location": [7], "wounds": [4, 4]})
    assert bench["titan.areas.left_arm.status"] == "disabled"
    assert bench["titan.areas.left_torso.wb.current"] == 30


def test_a_weapon_in_a_disabled_area_cannot_fire():
    bench = titan(AMATEUR)
    wreck(bench, "right_arm")
    with pytest.raises(Conflict, match="cannot fire"):
        fire(bench, "gunner", L, attacker="titan")


@pytest.mark.parametrize(
    ("roll", "options", "rule"), [(C, {}, "k_on_c"), (44, {}, "k_on_doubles"), (L, {"k": True}, "")]
)
def test_a_k_is_a_c_doubles_or_the_gms_word_and_blows_the_part_off(roll, options, rule):
    bench = titan(left_arm=FRAIL)
    mild = bench.fork()
    fire(bench, "titan", roll, {"location": [7]}, **options)
    if rule:
        mild.rule(rule, False)
    fire(mild, "titan", roll, {"location": [7]})
    statuses = [each["titan.areas.left_arm.status"] for each in (bench, mild)]
    assert statuses == ["blown_off", "disabled"]


def test_a_player_cannot_call_a_hit_a_k():
    with pytest.raises(Forbidden, match="Only a GM"):
        fire(titan(), "titan", L, k=True, by=PLAYER)


@pytest.mark.parametrize(
    ("pilot", "roll", "status"),
    [(ace(), 50, "disabled"), (ace(), 51, "blown_off"), (AMATEUR, 1, "blown_off")],
)
def test_only_a_mech_pilot_saves_a_part_and_needs_an_h(pilot, roll, status):
    bench = titan(pilot, left_arm=FRAIL)
    fire(bench, "titan", C, {"location": [7], "save_part": [roll]})
    assert bench["titan.areas.left_arm.status"] == status


@pytest.mark.parametrize(("roll", "torso"), [(40, 30), (41, 22)])
def test_ammo_explodes_inward_at_sr_8_past_the_armor_unless_current_luck_holds(roll, torso):
    bench = titan(ace(), left_arm=LOADED)
    bench.do("chiliad.spend_luck", target="titan-pilot", amount=10)
    wreck(bench, "left_arm", ammo_luck=roll, explosion=[1] * 8)
    assert bench["titan.areas.left_torso.wb.current"] == torso
    assert bench["titan.areas.left_arm.ammo"] is (torso == 30)


def test_with_no_pilot_ammo_always_explodes():
    assert "chiliad.ammo_exploded" in wreck(titan(left_arm=LOADED), "left_arm").types


def test_explosions_chain_to_the_front_torso_whose_own_rolls_nothing():
    bench = titan({}, left_arm=LOADED, left_torso=LOADED, front_torso=LOADED)
    played = wreck(bench, "left_arm", ammo_luck=[99] * 3, eject=1)
    assert (len(played.all("chiliad.ammo_exploded")), len(played.faces("explosion"))) == (3, 16)
    assert (bench["titan.condition"], bench["titan-pilot.condition"]) == ("destroyed", "active")


@pytest.mark.parametrize("armor", [None, "kevlar vest"])
def test_an_exploding_head_kills_a_pilot_with_no_smartsuit_at_once(armor):
    bench = titan({"armor": armor}, head=LOADED)
    played = wreck(bench, "head", ammo_luck=99)
    assert (bench["titan-pilot.condition"], played.faces("eject")) == ("dead", [])


def test_a_pilot_in_a_smartsuit_takes_the_heads_blast_against_it():
    bench = titan({"armor": {"ar": 6, "smart_suit": True}}, head=LOADED)
    played = wreck(bench, "head", ammo_luck=99, explosion_wounds=[1, 2], eject=1)
    blast = played.one("chiliad.penetration")
    assert (blast.sr, blast.pr, bench["titan-pilot.wound_boxes.current"]) == (8, 7, 22)


@pytest.mark.parametrize(
    ("lost", "condition"),
    [
        (["head"], "destroyed"),
        (["front_torso"], "destroyed"),
        (["left_leg", "right_leg"], "destroyed"),
        (["left_leg", "left_arm", "right_arm", "back_torso", "left_torso"], "active"),
    ],
)
def test_a_mech_is_destroyed_with_its_head_its_front_torso_or_both_legs(lost, condition):
    bench = titan()
    for area in lost:
        wreck(bench, area)
    assert bench["titan.condition"] == condition


def test_repair_rebuilds_a_wreck_and_reloads_it():
    bench = titan(head=LOADED)
    whole = bench["titan"]
    fire(bench, "titan", C, called_shot="head")
    bench.do("chiliad.repair", target="titan", area="head", what="structure")
    assert (bench["titan.condition"], bench["titan.areas.head.ammo"]) == ("active", False)
    bench.do("chiliad.repair", target="titan")
    assert bench["titan"] == whole


def test_an_area_that_the_gm_blows_off_stays_off_under_further_damage():
    bench = titan()
    bench.adjust("titan", {"areas.left_arm.status": "blown_off"})
    bench.do("chiliad.damage", target="titan", area="left_arm", amount=1)
    assert bench["titan.areas.left_arm.status"] == "blown_off"


def test_an_adjustment_that_sets_the_condition_still_settles_the_areas():
    bench = titan()
    bench.adjust("titan", {"areas.head.wb.current": 0, "condition": "active"})
    assert (bench["titan.areas.head.status"], bench["titan.condition"]) == ("disabled", "active")
