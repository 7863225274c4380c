import gzip
from pathlib import Path

import pytest

from tests.support.client import Member
from tests.support.command_line import CommandLine, follow
from tests.support.games import duel, strike
from tests.support.process import run_rollbook


@pytest.fixture
def gm(server):
    gm = duel(server)
    gm.undo(gm.do(**strike()))
    gm.do(**strike(dice={"strike": [17], "damage": [4, 5]}, note="A mighty blow"))
    return gm


def test_an_export_verifies_with_no_database_and_an_altered_one_exits_1(rollbook, gm, tmp_path):
    path = Path(rollbook.json("export", gm.campaign)["file"])
    assert path.name == f"rollbook-{gm.campaign}-6.jsonl"
    sound = run_rollbook("verify", path, env={"ROLLBOOK_DATA_DIR": tmp_path / "none"})
    assert (sound.returncode, sound.stderr) == (0, "")
    assert sound.stdout.startswith("The log is sound, up to action 6.")
    assert not (tmp_path / "none").exists()

    path.write_bytes(path.read_bytes().replace(b"mighty", b"feeble"))
    report = CommandLine(tmp_path / "none").json("verify", path, status=1)
    assert (report["sound"], report["action"]) == (False, 6)


def test_an_export_is_not_overwritten_silently(rollbook, gm):
    (path := Path("log.jsonl.gz")).write_text("last week's")
    assert "--force" in rollbook.error("export", gm.campaign, path)
    assert path.read_text() == "last week's"
    rollbook("export", gm.campaign, path, "--force")
    assert gzip.decompress(path.read_bytes()) == rollbook("export", gm.campaign, "-").stdout_bytes


def test_an_export_as_a_player_holds_no_secret_and_leaves_no_token(server, rollbook, gm):
    gm.member("Player", "player")
    gm.add("lurker", "cyno", visibility="hidden")
    assert "Lurker" in rollbook("export", gm.campaign, "-").stdout
    theirs = rollbook("export", gm.campaign, "-", "--as", "Player").stdout
    assert "lurker" not in theirs.lower()
    rollbook("verify", "-", input=theirs)
    assert "Import a GM's export" in rollbook.error("import", "-", input=theirs)
    assert server.sql(f"SELECT count(*) FROM tokens WHERE campaign = '{gm.campaign}'") == 2


def test_an_import_gives_a_link_to_a_campaign_that_plays_on(server, rollbook, gm):
    rollbook("export", gm.campaign, "log.jsonl.gz")
    made = rollbook.json("import", "log.jsonl.gz")
    copy = follow(server, made["link"])
    assert copy.campaign == made["id"] != gm.campaign
    assert copy.state()["combatants"] == gm.state()["combatants"]
    Member(server, made["id"], made["token"]).undo(6)
    assert copy["knight.dp.current"] == 18


def test_a_checkpoint_tells_a_later_log_from_an_earlier_one(rollbook, gm):
    rollbook("export", gm.campaign, "earlier.jsonl")
    gm.do("roll", expression="d20")
    line = rollbook("checkpoint", gm.campaign).stdout
    gm.do("roll", expression="d20")
    report = rollbook.json("verify", "--campaign", gm.campaign, "--checkpoint", line)
    assert report["checked"]["actions"] == 8
    rollbook("verify", "earlier.jsonl", "--checkpoint", line, status=1)
    told = rollbook.error("verify", "earlier.jsonl", "--checkpoint", line[:-9])
    assert "not a whole checkpoint" in told


def test_verifying_the_database_finds_a_sheet_that_was_edited(server, rollbook, gm):
    server.sql(
        "UPDATE entities SET body = replace(convert_from(body, 'UTF8'), 'Knight', 'King')::bytea "
        f"WHERE campaign = '{gm.campaign}' AND key = 'knight'"
    )
    assert not rollbook.json("verify", "--campaign", gm.campaign, status=1)["sound"]
    assert "either a FILE or --campaign" in rollbook("verify", status=2).stderr
