import secrets

from tests.support.command_line import CommandLine, follow, links_in
from tests.support.games import duel, strike
from tests.support.postgres import fetch_value, fresh_database


def test_migrate_prepares_a_database_once_and_leaves_a_newer_one_alone(postgres, tmp_path):
    with fresh_database(postgres) as url:
        rollbook = CommandLine(tmp_path, url)
        assert "never used this database" in rollbook.error("campaigns")
        assert "never used this database" in rollbook.error("backup", tmp_path)
        assert rollbook.json("migrate")["before"] is None
        assert "already" in rollbook("migrate").stdout
        assert rollbook("campaigns").stdout == "There are no campaigns yet.\n"
        fetch_value(url, "UPDATE rollbook_schema SET version_num = '9999'")
        for command in ("migrate", "campaigns"):
            assert "A newer Rollbook" in rollbook.error(command)


def test_a_campaigns_name_stays_text_on_one_line(server, rollbook):
    gm = server.campaign("cyno", "Red\x1b]0;title\x07\nKeep [bold]")
    (line,) = [line for line in rollbook("campaigns").stdout.splitlines() if gm.campaign in line]
    assert line.split()[:3] == [gm.campaign, "cyno", "1"]
    assert line.endswith("Red ]0;title  Keep [bold]")


def test_a_campaign_is_found_by_its_name_unless_another_shares_it(server, rollbook):
    name = f"Gold Lynxes {secrets.token_hex(4)}"
    first = server.campaign("cyno", name)
    assert rollbook.json("rebuild", name.upper())["campaigns"][0]["id"] == first.campaign
    assert name in rollbook.error("rebuild", name[1:])
    second = server.campaign("cyno", name)
    line = rollbook.error("rebuild", name)
    assert first.campaign in line and second.campaign in line
    assert "--all" in rollbook("rebuild", status=2).stderr


def test_rebuild_mends_sheets_under_a_running_server(server, rollbook):
    gm = duel(server)
    gm.do(**strike(dice={"strike": [17], "damage": [4, 5]}))
    before = gm.state()
    server.sql(f"UPDATE entities SET body = 'rubbish' WHERE campaign = '{gm.campaign}'")
    assert rollbook("rebuild", gm.campaign).stdout == f"Rebuilt {gm.campaign} up to action 4.\n"
    assert gm.state() == before


def test_one_failure_does_not_stop_the_rest_but_shows_in_the_exit_status(server, rollbook):
    broken, sound = duel(server), duel(server)
    server.sql(f"UPDATE entities SET body = 'rubbish' WHERE campaign = '{broken.campaign}'")
    done = rollbook("reseed", broken.campaign, sound.campaign, "--reason", "A leak", status=1)
    rollbook("rebuild", broken.campaign)
    assert done.stdout == f"Reseeded {sound.campaign} in action 4.\n"
    assert done.stderr.startswith(broken.campaign)
    assert sound.action(4)["command"] == {"type": "reseed", "reason": "A leak"}
    assert sound.do("roll", expression="d20")["number"] == 5


def test_a_locked_out_gm_is_let_back_in_and_the_log_shows_it(server, rollbook):
    gm = server.campaign("cyno")
    second = gm.member("Second GM", "gm")
    gm.member("Player", "player")
    options = ("--sign-out", "--public-url", "https://example.org/")
    (link,) = links_in(rollbook("invite", gm.campaign, "second gm", *options).stdout)
    assert link.startswith(f"https://example.org/join/{gm.campaign}#")
    second.get("/state", 401)
    back = follow(server, link)
    assert back.id == second.id
    assert back.action(4)["command"]["type"] == "reinvite_member"
    assert "is not a GM" in rollbook.error("invite", gm.campaign, "Player")
    assert "m2 (Second GM)" in rollbook.error("invite", gm.campaign, "Nobody")
