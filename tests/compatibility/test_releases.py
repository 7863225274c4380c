"""Whatever an earlier release left with its users must go on working."""

import asyncio
import gzip
import io
import json
from contextlib import contextmanager

import asyncpg
import pytest

from service.cli import rollbook
from service.ledger import backup
from service.ledger.verifying import verify_file
from service.store.schema import migrate
from tests.compatibility.capture import FIXTURES, KEYED_ROLL, views
from tests.compatibility.narrowing import api_losses, command_line_losses, describe_command_line
from tests.support.client import Member, expect
from tests.support.postgres import fetch_value, fresh_database
from tests.support.server import serving

RELEASES = sorted(FIXTURES.iterdir())
SCHEMA = """
SELECT ARRAY(
    SELECT concat_ws(' ', table_name, column_name, udt_name, is_nullable, collation_name)
    FROM information_schema.columns WHERE table_schema = 'public'
    UNION SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
    UNION SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal
    UNION SELECT proname || prosrc FROM pg_proc WHERE pronamespace = 'public'::regnamespace
    ORDER BY 1
)
"""

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
assert RELEASES


def stored(release, name):
    return json.loads(gzip.decompress((release / f"{name}.json.gz").read_bytes()))


def cut_to(old, new):
    """`new` without the fields that have been added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: cut_to(old[name], new[name]) for name in old if name in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [*map(cut_to, old, new)]
    return new


def reads_as_before(seats, kept):
    for role, seat in seats.items():
        before = kept["views"][role]
        assert cut_to(before, views(seat, kept["version"])) == before


def verifies_rebuilds_and_plays_on(seats, kept):
    gm = seats["gm"]

    def verifies():
        report = gm.post("/verify", {"checkpoint": kept["checkpoint"]})
        assert report["sound"], report["summary"]

    reads_as_before(seats, kept)
    verifies()
    gm.post("/rebuild")
    reads_as_before(seats, kept)

    log = gm.log()
    attack = next(
        action
        for action in log
        if action["command"]["type"].endswith(".attack") and action["status"] == "standing"
    )
    gm.do("roll", expression="1d20")
    gm.undo(attack, void=True)
    assert gm.action(attack)["status"] == "undone"
    assert "reseed" in [action["command"]["type"] for action in gm.log()[kept["version"] :]]
    verifies()


def serves_every_campaign(url, release):
    with serving(url) as server:
        for kept in stored(release, "campaigns").values():
            seats = {role: Member(server, kept["id"], t) for role, t in kept["tokens"].items()}
            verifies_rebuilds_and_plays_on(seats, kept)
            assert seats["gm"].do(**KEYED_ROLL)["number"] == kept["version"]


@contextmanager
def loaded_dump(postgres, release):
    async def load(url):
        connection = await asyncpg.connect(url)
        await connection.execute(
            gzip.decompress((release / "database.sql.gz").read_bytes()).decode()
        )
        await connection.close()
        await migrate(url)

    with fresh_database(postgres) as url:
        asyncio.run(load(url))
        yield url


def test_a_database_migrates_verifies_rebuilds_and_plays_on(release, postgres, server):
    with loaded_dump(postgres, release) as url:
        assert fetch_value(url, SCHEMA) == server.sql(SCHEMA), "A released migration was edited."
        serves_every_campaign(url, release)


def test_a_backup_restores_verifies_rebuilds_and_plays_on(release, postgres):
    with fresh_database(postgres) as url, (release / "server.backup").open("rb") as file:
        asyncio.run(backup.restore(url, backup.check(file), lambda *_: None))
        serves_every_campaign(url, release)


def test_exports_verify_and_a_gms_imports_and_plays_on(release, server):
    for game, kept in stored(release, "campaigns").items():
        exports = {r: (release / f"{game}.{r}.jsonl.gz").read_bytes() for r in kept["tokens"]}
        for export in exports.values():
            report = verify_file(io.BytesIO(export), kept["checkpoint"])
            assert report.sound, report.summary
        path = "/api/v1/campaigns/import"
        made = expect(server.http.post(path, content=exports["gm"], headers=server.admin), 201)
        verifies_rebuilds_and_plays_on({"gm": Member(server, made["id"], made["token"])}, kept)


def test_the_api_drops_and_narrows_nothing(release, server):
    assert api_losses(stored(release, "openapi"), server.http.get("/openapi.json").json()) == []


def test_the_command_line_drops_and_narrows_nothing(release):
    now = describe_command_line(rollbook)
    assert command_line_losses(stored(release, "command-line"), now) == []
