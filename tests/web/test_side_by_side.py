"""Several people at one table."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import LAN_HOST, PHONE
from tests.support.games import CRITICAL, MEDIUM, duel, shot, smart_suit_example, strike
from tests.support.server import serving

pytestmark = [pytest.mark.browser, pytest.mark.long]


def test_two_gms_and_a_player_go_through_an_ambush_a_dispute_and_an_amendment(server, tab):
    api = smart_suit_example(server)
    api.do("set_visibility", combatant="gunner", visibility="hidden")
    first, second = tab().sit(api, "/members"), tab(scheme="dark").sit(api.member("Second", "gm"))

    first.open("Invite someone")
    first.fill({"Name": "Player"})
    first.open("Make the link")
    expect(first.dialog.get_by_role("img", name="QR code")).to_be_visible()
    player = tab(server.url.replace("127.0.0.1", LAN_HOST), viewport=PHONE)
    player.page.goto(first.field("Link").input_value().replace("127.0.0.1", LAN_HOST))
    player.press("Join the table")
    expect(player.card("lynx")).to_be_visible()
    assert not player.page.evaluate("isSecureContext")
    first.visit()
    first.open("More for Lynx", "Hand over")
    first.fill({"Played by": "Player"})
    first.submit("Hand over")
    expect(player.button("Attack with Lynx")).to_be_visible()

    old = api.do(**shot(dice=CRITICAL))["number"]
    later = api.do(**shot(dice=MEDIUM))["number"]
    for each in (first, second, player):
        expect(each.figure("lynx", "Stamina")).to_have_text("26")
    expect(player.entry(later)).to_contain_text("out of sight")
    assert "gunner" not in player.page.content().lower()

    second.open("More for Gunner", "Reveal or hide")
    second.fill({"Everything": True})
    second.submit("Save")
    expect(player.card("gunner")).to_be_visible()
    expect(player.entry(old)).to_contain_text("Gunner hits Lynx")

    player.open(f"Dispute action {old}")
    player.fill({"Reason": "That was <b>extreme</b> range"})
    player.submit("Dispute")
    second.entry(old).get_by_role("link", name="Disputed").click()
    expect(second.page.locator(".thread")).to_contain_text("That was <b>extreme</b> range")
    second.page.get_by_label("Your comment").fill("Half a thou")

    first.open(f"Amend action {old}")
    first.fill({"Extreme": True, "Reason": "The map says extreme"})
    first.press("Preview")
    expect(first.dialog.get_by_role("row", name="Lynx Armor: AR 5 7")).to_be_visible()
    expect(first.dialog.get_by_role("row", name=f"#{later}")).to_be_visible()
    first.check_access()
    # A roll that changes nothing in the preview does not send the GM round again.
    player.page.get_by_label("Dice to roll").fill("2d6")
    player.press("Roll")
    expect(first.page.locator("#log")).to_contain_text("A roll of 2d6")
    first.submit("Confirm")
    first.expect_failed_requests("412")
    expect(player.figure("lynx", "AR")).to_have_text("7")
    expect(player.figure("lynx", "Stamina")).to_have_text("50")

    expect(second.page.locator("#told")).to_contain_text("Revised by GM")
    expect(second.page.get_by_label("Your comment")).to_have_value("Half a thou")
    expect(second.page.get_by_label("Your comment")).to_be_focused()
    second.open("Give a ruling")
    second.fill({"It is overturned": True, "Reason": "Amended"})
    second.submit("Give a ruling")
    expect(player.page.locator("#log")).to_contain_text(f"Action {old} is overturned")
    second.check_access()
    player.check_access()


def test_a_double_click_is_one_action_and_a_stale_form_undoes_nobodys_edit(server, tab):
    api = duel(server)
    api.do("start_encounter", sides={"All": ["raider", "knight"]})
    gm = tab().sit(api)
    gm.button("Next turn").dblclick(delay=150)
    expect(gm.entry(5)).to_be_visible()
    gm.aim("Raider", "Knight")
    gm.button("Go").dblclick()
    expect(gm.entry(6)).to_be_visible()

    gm.open("More for Raider", "Adjust numbers")
    gm.fill({"Initiative": 3})
    api.do("cyno.damage", target="raider", amount=5)
    expect(gm.figure("raider", "DP")).to_have_text("7")
    gm.press("Save")
    expect(gm.dialog.locator("[data-key=reason] .error")).to_contain_text("required")
    gm.expect_failed_requests("422")
    expect(gm.field("Initiative")).to_have_value("3")
    gm.fill({"Reason": "A potion"})
    gm.submit("Save")
    assert (api["raider.dp.current"], api["raider.initiative"]) == (7, 3)
    sent = [action["command"]["type"] for action in api.log()[4:]]
    assert sent == ["next_turn", "cyno.attack", "cyno.damage", "adjust"]


def test_an_answer_that_is_lost_is_asked_for_again_and_counts_once(server, tab):
    api = duel(server)
    gm = tab().sit(api)

    def lose_the_answer(route):
        route.fetch(headers={**route.request.all_headers(), "origin": server.url})
        route.abort()

    gm.page.route("**/actions", lose_the_answer, times=1)
    gm.aim("Raider", "Knight")
    gm.press("Go")
    expect(gm.dialog).to_contain_text("The server did not answer")
    gm.expect_failed_requests("ERR_FAILED")
    assert api.state()["version"] == 4
    gm.submit("Go")
    assert api.state()["version"] == 4


def test_the_page_says_when_it_is_offline_and_catches_up_by_itself(server, tab):
    api = duel(server)
    with serving(server.database_url) as other:
        gm = tab(other.url).sit(api)
    expect(gm.page.locator("#connection")).to_contain_text("Offline")
    bar, masthead = (gm.page.locator(each).bounding_box() for each in ("#connection", ".masthead"))
    assert masthead["y"] == pytest.approx(bar["y"] + bar["height"], abs=0.1)
    api.do(**strike(dice={"strike": [15], "damage": [2, 3]}))
    with serving(server.database_url, port=int(other.url.rpartition(":")[2])):
        expect(gm.figure("knight", "DP")).to_have_text("13")
        expect(gm.page.locator("#connection")).to_have_text("Live")
        gm.page.close()
    gm.complaints = [said for said in gm.complaints if "net::ERR_" not in said]


def test_a_member_who_is_removed_loses_the_table_at_once(server, tab):
    api = duel(server)
    player = api.member("Player", "player")
    watching = tab().sit(player)
    api.request("DELETE", f"/members/{player.id}").raise_for_status()
    expect(watching.page.get_by_role("heading", name="Not signed in")).to_be_visible()
    watching.expect_failed_requests("401")
