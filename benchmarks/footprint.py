"""Bytes on disk for each event, and memory once many campaigns have been touched."""

import asyncio

from benchmarks.load import connected
from benchmarks.rig import ATTACK_BODY, Rig, new_duel, report
from benchmarks.seeding import seeded
from service.store.database import connect

CAMPAIGNS = 10_000
_CLIENTS = 8

_BYTES_AN_EVENT = """
SELECT sum(pg_total_relation_size(name::regclass)) / (SELECT count(*) FROM events)
FROM unnest($1::text[]) AS name
"""


async def measure(rig: Rig) -> None:
    await seeded(rig, 1_000_000)
    connection = await connect(rig.database_url)
    log = await connection.fetchval(_BYTES_AN_EVENT, ["actions", "events"])
    rest = await connection.fetchval(
        _BYTES_AN_EVENT, ["entities", "snapshots", "postings", "revisions"]
    )
    await connection.close()
    report("Bytes on disk an event, indexes included", f"{log:.0f} log, {rest:.0f} projections")

    async with rig.rollbook() as server:

        async def touch(campaigns: int) -> None:
            async with connected(server.port) as client:
                for _ in range(campaigns):
                    await client.post(await new_duel(client), "/actions", ATTACK_BODY)

        sizes = [server.memory_mb("VmRSS")]
        for _ in range(2):
            await asyncio.gather(*(touch(CAMPAIGNS // 2 // _CLIENTS) for _ in range(_CLIENTS)))
            sizes.append(server.memory_mb("VmRSS"))
    report(
        "Memory with 0, 5,000 and 10,000 campaigns touched",
        ", ".join(f"{size:.0f}" for size in sizes) + " MB",
    )
