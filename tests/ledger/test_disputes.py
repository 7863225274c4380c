import pytest

from service.ledger.desk import disputes
from tests.support.games import strike
from tests.support.skirmish import Twins, attack, damage, find, numbers, roll, skirmish


def dispute(member, action, **given):
    return member.do("dispute", action=action["number"], reason="That was cocked", **given)


def comment(member, opened, **given):
    return member.do("comment", dispute=opened["number"], text="I saw it too", **given)


def rule(gm, opened, outcome, **given):
    return gm.do(
        "resolve_dispute", dispute=opened["number"], outcome=outcome, reason="I looked", **given
    )


def listed(member, **query):
    return numbers(find(member, "/disputes", **query)["disputes"])


def read(member, opened, status=200):
    return member.get(f"/disputes/{opened['number']}", status)


def test_members_dispute_and_comment_and_a_gm_upholds(server):
    gm, player, spectator = skirmish(server)
    rolled = roll(gm, faces=[20])
    opened = dispute(player, rolled)
    comment(spectator, opened, status=403)
    dispute(spectator, roll(gm), status=403)
    comment(gm.member("Second player", "player"), opened)
    assert listed(spectator, status="open") == [opened["number"]]
    rule(player, opened, "upheld", status=403)
    ruling = rule(gm, opened, "upheld")
    found = read(player, opened)

    assert ruling["summary"] == f"Action {rolled['number']} is upheld."
    assert (found["status"], found["correction"]) == ("upheld", None)
    assert (found["action"], found["summary"]) == (rolled["number"], rolled["summary"])
    assert [(r["kind"], r["author_name"], r["text"]) for r in found["thread"]] == [
        ("dispute", "Player", "That was cocked"),
        ("comment", "Second player", "I saw it too"),
        ("ruling", "GM", "I looked"),
    ]
    assert "has been settled" in comment(player, opened, status=409)["detail"]
    rule(gm, opened, "upheld", status=409)


def test_overturning_takes_a_correction_of_that_very_action(server):
    gm, player, _ = skirmish(server)
    earlier, hit = damage(gm, "knight", 1), attack(gm, "raider", "knight", 15)
    opened = dispute(player, hit)
    assert "Undo or amend it" in rule(gm, opened, "overturned", status=409)["detail"]

    amend = gm.amend(hit, command=strike(dice={"strike": [16]}))
    unrelated = gm.undo(roll(gm))["number"]
    gm.undo(earlier)
    assert rule(gm, opened, "overturned", correction=unrelated, status=409)["field"] == "correction"
    assert rule(gm, opened, "upheld", correction=unrelated, status=422)["field"] == "correction"
    rule(gm, opened, "overturned")
    assert read(player, opened)["correction"] == amend["number"]


def test_an_action_can_be_overturned_by_correcting_what_led_to_it(server):
    gm, player, _ = skirmish(server)
    ruling = gm.do("set_house_rule", rule="miss_at", value=12)
    opened = dispute(player, attack(gm, "knight", "raider", 11))
    undo = gm.undo(ruling)
    rule(gm, opened, "overturned")
    assert read(player, opened)["correction"] == undo["number"]


def test_a_correction_can_be_disputed_and_a_dispute_can_be_neither_disputed_nor_undone(server):
    gm, player, _ = skirmish(server)
    undo = gm.undo(roll(player))
    opened = dispute(player, undo)
    assert "part of a dispute" in dispute(gm, opened, status=409)["detail"]
    gm.undo(opened, status=409)
    redo = gm.undo(undo)
    rule(gm, opened, "overturned")
    assert read(gm, opened)["correction"] == redo["number"]


def test_an_action_has_one_open_dispute_at_a_time(server):
    gm, player, _ = skirmish(server)
    rolled = roll(gm)
    first = dispute(player, rolled)
    assert f"Comment on dispute {first['number']}" in dispute(gm, rolled, status=409)["detail"]
    rule(gm, first, "upheld")
    second = dispute(player, rolled)
    assert listed(gm, action=rolled["number"]) == numbers([first, second])


def test_disputes_are_listed_by_status_paged_and_kept_through_a_rebuild(server):
    gm, player, _ = skirmish(server)
    rolls = [roll(gm) for _ in range(14)]
    opened = [dispute(player, rolled) for rolled in rolls]
    rule(gm, opened[0], "upheld")
    gm.undo(rolls[-1])
    rule(gm, opened[-1], "overturned")
    before = find(player, "/disputes")
    gm.post("/rebuild")

    assert find(player, "/disputes") == before
    assert listed(player, status="settled") == numbers([opened[0], opened[-1]])
    assert listed(player, status="overturned") == numbers(opened[-1:])
    last = find(player, "/disputes", status="open", before=999, limit=10)
    assert numbers(last["disputes"]) == numbers(opened[3:-1])
    assert listed(player, status="open", before=last["next_before"]) == numbers(opened[1:3])
    comment(player, opened[1])


def test_what_cannot_be_seen_cannot_be_disputed_and_looks_like_nothing(server):
    gm, player, _ = skirmish(server)
    blind = roll(player, visibility="gm")
    opened = dispute(gm, blind)
    nothing = {"number": 999}

    def detail(problem, about):
        return problem["detail"].replace(str(about["number"]), "N")

    for attempt, sealed in ((dispute, blind), (comment, opened), (read, opened)):
        assert detail(attempt(player, sealed, status=404), sealed) == detail(
            attempt(player, nothing, status=404), nothing
        )
    assert (listed(player), player.action(opened)["command"]) == ([], None)
    gm.do("reveal", action=blind["number"])
    assert listed(player) == [opened["number"]]


def test_a_dispute_over_a_private_roll_stays_between_its_author_and_the_gms(server):
    gm, player, spectator = skirmish(server)
    opened = dispute(gm, roll(player, visibility="private"))
    comment(player, opened)
    answer = comment(gm, opened)
    assert len(read(player, opened)["thread"]) == 3
    assert (listed(spectator), spectator.action(answer)["sealed"]) == ([], True)


def test_the_owner_of_a_hidden_combatant_can_argue_over_what_it_did(server):
    gm, player, spectator = skirmish(server)
    gm.do("change_owner", combatant="lurker", owner=player.id)
    opened = dispute(player, attack(player, "lurker", "raider"))
    comment(gm, opened)

    assert (len(read(player, opened)["thread"]), listed(spectator)) == (2, [])
    gm.do("set_visibility", combatant="lurker", visibility="open")
    assert len(read(spectator, opened)["thread"]) == 2


def test_an_ambush_can_be_disputed_once_the_attacker_is_revealed_even_if_it_has_retired(server):
    gm, player, _ = skirmish(server)
    ambush = attack(gm, "lurker", "knight")
    gm.do("set_visibility", combatant="lurker", visibility="open")
    gm.do("retire", combatant="lurker")
    opened = dispute(player, ambush)
    assert listed(player) == [opened["number"]]


def test_a_new_bearer_of_an_id_does_not_unseal_talk_about_the_old_one(server):
    gm, player, _ = skirmish(server)
    dispute(gm, attack(gm, "lurker", "knight"))
    gm.undo(7, void=True)
    assert listed(player) == []
    gm.add("lurker", "cyno")
    assert listed(player) == []


def test_a_sealed_dispute_does_not_stand_in_the_way_of_an_open_one(server):
    gm, player, _ = skirmish(server)
    ambush = attack(gm, "lurker", "knight")
    sealed = dispute(gm, ambush)
    gm.amend(ambush, command=strike())
    comment(player, sealed, status=404)
    own = dispute(player, ambush)
    assert listed(player) == [own["number"]]


def test_threads_and_open_disputes_have_limits(server, monkeypatch):
    monkeypatch.setattr(disputes, "MOST_IN_THREAD", 2)
    monkeypatch.setattr(disputes, "MOST_OPEN", 1)
    gm, player, _ = skirmish(server)
    opened, other = dispute(player, roll(gm)), roll(gm)
    comment(player, opened)
    assert "a GM must rule" in comment(player, opened, status=409)["detail"]
    assert "disputes open" in dispute(player, other, status=409)["detail"]
    dispute(gm, other)
    rule(gm, opened, "upheld")


@pytest.mark.parametrize("reason", ["", " \n", "x" * 4_001])
def test_a_dispute_needs_a_reason(server, reason):
    problem = server.campaign("cyno").do("dispute", action=1, reason=reason, status=422)
    assert problem["field"] == "reason"


def test_no_list_of_disputes_tells_a_player_a_secret(server):
    queries = ("", "?status=open", "?action=10", "?action=12", "?limit=1", "/11", "/13")
    paths = [f"/disputes{query}" for query in queries]
    assert Twins(server).differences(paths) == ([], paths)
