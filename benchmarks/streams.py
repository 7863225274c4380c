"""How long an action takes to reach everyone who is following its campaign."""

import asyncio
import random
import statistics
import time
from contextlib import AsyncExitStack

from benchmarks.load import Client, connected, elapsed_ms, p99
from benchmarks.rig import ATTACK_BODY, Rig, new_duel, report

CAMPAIGNS = 100
STREAMS_EACH = 5
_ATTACKS = 1_000


async def _arrival(follower: Client) -> float:
    await follower.reader.readuntil(b"data: ")
    await follower.reader.readuntil(b"\n\n")
    return time.perf_counter()


async def measure(rig: Rig) -> None:
    """Timed from the sending of the command, since a client cannot see the commit itself."""
    async with rig.rollbook() as writing, rig.rollbook() as other, connected(writing.port) as gm:
        tables = [await new_duel(gm) for _ in range(CAMPAIGNS)]
        warm = statistics.median(
            [await elapsed_ms(gm.post(tables[0], "/actions", ATTACK_BODY)) for _ in range(300)]
        )
        for where, port in (("the same process", writing.port), ("another process", other.port)):
            async with AsyncExitStack() as stack:
                followers = {
                    table: [
                        await stack.enter_async_context(connected(port))
                        for _ in range(STREAMS_EACH)
                    ]
                    for table in tables
                }
                for table, own in followers.items():
                    for follower in own:
                        follower.send("GET", f"{table.path}/stream", table.token)
                        await follower.reader.readuntil(b"\r\n\r\n")
                delays = []
                for table in random.Random(0).choices(tables, k=_ATTACKS):
                    arrivals = asyncio.gather(*map(_arrival, followers[table]))
                    sent = time.perf_counter()
                    await gm.post(table, "/actions", ATTACK_BODY)
                    delays += [(arrived - sent) * 1_000 for arrived in await arrivals]
            worst = p99(delays)
            report(
                f"500 streams over 100 campaigns in {where}: command to delivery, p99",
                f"{worst:.1f} ms: {worst / warm:.0f} × an attack",
                "20 ×",
                worst <= 20 * warm,
            )
