import json

import asyncpg
import msgspec
import pytest

from tests.support.games import CRITICAL, duel, shot, smart_suit_example, strike
from tests.support.server import serving


@pytest.mark.parametrize("table", ["actions", "events"])
@pytest.mark.parametrize(
    "statement", ["UPDATE {} SET number = number", "DELETE FROM {}", "TRUNCATE {}"]
)
def test_the_database_itself_refuses_to_change_the_log(server, table, statement):
    gm = duel(server)
    with pytest.raises(asyncpg.RestrictViolationError, match="append-only"):
        server.sql(statement.format(table))
    assert len(gm.log()) == 3


def test_each_event_is_a_row_that_psql_can_read(server):
    gm = smart_suit_example(server)
    action = gm.do(**shot(dice=CRITICAL))
    rows = server.sql(
        "SELECT array_agg(body ORDER BY position) FROM readable_events "
        f"WHERE campaign = '{gm.campaign}' AND number = {action['number']}"
    )
    assert [json.loads(row) for row in rows] == action["events"]
    assert len(rows) >= 9


def test_commits_are_durable_even_where_the_database_default_is_not(database_url):
    with serving(database_url) as first:
        name = first.sql("SELECT current_database()")
        first.sql(f"ALTER DATABASE {name} SET synchronous_commit = off")
        first.sql("CREATE TABLE seen (setting text)")
        first.sql(
            "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
            "INSERT INTO seen VALUES (current_setting('synchronous_commit')); RETURN NEW; END $$"
        )
        first.sql("CREATE TRIGGER note AFTER INSERT ON actions EXECUTE FUNCTION note()")
    with serving(database_url) as server:
        duel(server)
        assert server.sql("SELECT array_agg(DISTINCT setting) FROM seen") == ["on"]


def test_a_stale_cache_neither_refuses_a_good_command_nor_serves_an_old_state(server):
    gm = duel(server)
    with serving(server.database_url) as second:
        elsewhere = gm.on(second)
        elsewhere.state()
        gm.add("squire", "cyno", dp=6)
        gm.do("cyno.damage", target="squire", amount=1)
        assert elsewhere.do("cyno.damage", target="squire", amount=2)["number"] == 6
        assert gm["squire.dp.current"] == 3
        gm.do("retire", combatant="squire")
        assert elsewhere.state() == gm.state()


def test_a_rebuild_mends_projections_that_were_lost_or_garbled(server):
    gm = duel(server, dp=900)
    hits = [gm.do(**strike(modifier=20)) for _ in range(70)]
    gm.undo(hits[3])

    def readings():
        return gm.state(), gm.state(at=40), gm.state(at=40, corrected=True), gm.log()

    before = readings()
    where = f"WHERE campaign = '{gm.campaign}'"
    for table in ("snapshots", "postings", "revisions"):
        server.sql(f"DELETE FROM {table} {where}")
    server.sql(f"UPDATE entities SET body = 'garbled' {where}")
    with serving(server.database_url) as restarted:
        gm.on(restarted).post("/rebuild")
    assert readings() == before
    assert len(gm.undo(hits[1])["changed"]) == 68


def test_projections_of_another_version_are_rebuilt_before_they_are_read(server):
    gm = duel(server)
    before = gm.state()
    old_shape = msgspec.json.encode({"kind": "gone"}).decode()
    server.sql(f"UPDATE entities SET body = '{old_shape}' WHERE campaign = '{gm.campaign}'")
    server.sql(f"UPDATE campaigns SET projection_version = 0 WHERE id = '{gm.campaign}'")
    with serving(server.database_url) as upgraded:
        assert gm.on(upgraded).state() == before


def test_seeds_from_another_life_of_the_database_are_replaced_in_public(server):
    gm = duel(server)
    server.sql(f"UPDATE campaigns SET epoch = 'before a restore' WHERE id = '{gm.campaign}'")
    exposed = server.sql(f"SELECT encode(seeds, 'hex') FROM campaigns WHERE id = '{gm.campaign}'")

    roll = gm.do("roll", expression="d20", headers={"If-Match": '"3"'})

    assert gm.action(roll["number"] - 1)["command"]["type"] == "reseed"
    heads = server.sql(
        "SELECT string_agg(convert_from(table_head, 'UTF8'), '') FROM actions "
        f"WHERE campaign = '{gm.campaign}'"
    )
    assert exposed[:64] not in heads
