from projections.chiliad.machines import AREAS
from tests.support.games import ABILITIES, CRITICAL, SMART_SUIT, duel, shot, smart_suit_example


def damage(amount):
    return {"type": "cyno.damage", "target": "knight", "amount": amount}


def texts(gm, kind, action, **more):
    preview = gm.preview(kind, action=action["number"], reason="Mistaken ruling", **more)
    return [changed["text"] for changed in preview["actions"]]


def test_a_kept_loss_lands_again_once_it_has_somewhere_to_land(server):
    gm = smart_suit_example(server)
    arrival = gm.action(3)
    gm.do(**shot(dice=CRITICAL))
    unarmored = arrival["command"] | {"sheet": {"kind": "chiliad", "abilities": ABILITIES}}
    amend = gm.amend(arrival, command=unarmored, later="keep")
    assert gm["lynx.armor"] is None

    redo = gm.undo(amend, later="keep")
    assert gm["lynx.armor.ar.current"] == SMART_SUIT["ar"] - 2

    gm.undo(redo)
    gm.amend(arrival, command=arrival["command"])
    assert gm["lynx.armor.ar.current"] == SMART_SUIT["ar"] - 2


def test_restoring_an_insert_cannot_bring_back_an_amend_that_was_undone(server):
    gm = duel(server)
    hit = gm.do(**damage(1))
    amend = gm.amend(hit, command=damage(5))
    insert = gm.amend(hit, insert=[damage(2)])
    without_insert, without_amend = gm.undo(insert), gm.undo(amend)

    assert "Restore that first" in gm.undo(without_insert, status=409)["detail"]
    gm.undo(without_amend)
    gm.undo(without_insert)
    assert gm["knight.dp.current"] == 18 - 5 - 2


def test_an_amend_cannot_inherit_more_purposes_than_a_command_holds(server):
    gm = duel(server)
    hit = gm.do(**damage(1), dice={f"spare{n}": [1] for n in range(500)})
    problem = gm.amend(hit, command=damage(2) | {"dice": {"another": [1]}}, status=422)
    assert problem["field"] == "command.dice"


def test_an_action_that_came_to_nothing_is_not_voided_for_the_same_reason(server):
    gm = smart_suit_example(server)
    player = gm.member("Player", "player")
    areas = {area: {"ar": 8, "wb": 30} for area in AREAS}
    areas["right_arm"]["weapons"] = ["autocannon"]
    gm.add("titan", "mech", owner=player.id, pilot="gunner", areas=areas)
    gm.do("set_visibility", combatant="gunner", visibility="concealed")
    edit = gm.do("adjust", combatant="gunner", set={"stamina.current": 40}, reason="Tired")
    futile = player.do("chiliad.attack", attacker="titan", target="lynx")
    assert [event["type"] for event in gm.action(futile)["events"]] == ["came_to_nothing"]

    gm.undo(edit)
    assert gm.action(futile)["status"] == "standing"


def test_a_preview_says_what_an_amended_arrival_changes_on_the_sheet(server):
    gm = duel(server)
    arrival = gm.action(3)
    arrival["command"]["sheet"]["dp"] = 30
    assert texts(gm, "amend", arrival, command=arrival["command"]) == [
        "Action 3 changes: Knight's maximum DP goes from 18 to 30."
    ]


def test_a_preview_says_who_falls_as_well_as_the_first_difference(server):
    gm = duel(server)
    (text,) = texts(gm, "amend", gm.do(**damage(1)), command=damage(20))
    assert text.startswith("Action 4 changes.") and text.endswith("Now: Knight is in a coma.")


def test_a_kept_action_is_not_said_to_change_because_its_totals_do(server):
    gm = smart_suit_example(server)
    first = gm.do(**shot(dice=CRITICAL))
    faces = {"attack": [3], "stamina": [1] * 5, "wounds": [1] * 4, "malfunction_area": [2]}
    gm.do(**shot(dice=faces))
    assert texts(gm, "undo", first, later="keep")[1] == "Action 5 keeps its outcome."
