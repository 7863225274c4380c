"""Servers that store five events a request, with no rules, dice or authentication.

`python -m benchmarks.yardsticks KIND DATABASE_URL PORT` serves one, as `rollbook serve` would.
"""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from uuid import NAMESPACE_URL, UUID, uuid5

import asyncpg
import msgspec
import uvicorn
from eventsourcing.application import AggregateNotFoundError, Application
from eventsourcing.domain import Aggregate, event
from litestar import Litestar, post
from litestar.datastructures import State
from psycopg.conninfo import conninfo_to_dict

EVENTS_A_REQUEST = 5
PATH = "/api/v1/campaigns/{campaign:str}/actions"

_BARE_TABLE = """
CREATE TABLE IF NOT EXISTS bare_events (
    campaign text, position bigint GENERATED ALWAYS AS IDENTITY, body bytea,
    PRIMARY KEY (campaign, position)
)
"""

_BARE = "INSERT INTO bare_events (campaign, body) SELECT $1, unnest($2::bytea[])"
_NOTIFYING = f"WITH stored AS ({_BARE}) SELECT pg_notify('bare', $1)"


class Fight(Aggregate):
    @event("Began")
    def __init__(self, name: str) -> None:
        self.name, self.lost = name, 0

    @staticmethod
    def create_id(name: str) -> UUID:
        return uuid5(NAMESPACE_URL, name)

    @event("Struck")
    def strike(self, attacker: str, target: str, amount: int) -> None:
        self.lost += amount


class Fights(Application[UUID]):
    def attack(self, name: str, attacker: str, target: str, events: int = EVENTS_A_REQUEST) -> int:
        try:
            fight: Fight = self.repository.get(Fight.create_id(name))
        except AggregateNotFoundError:
            fight = Fight(name)
        for amount in range(events):
            fight.strike(attacker, target, amount % 9)
        self.save(fight)
        return fight.version


def fights(database_url: str, *, cache: bool) -> Fights:
    given = conninfo_to_dict(database_url)
    settings = {
        "PERSISTENCE_MODULE": "eventsourcing.postgres",
        "POSTGRES_POOL_SIZE": "16",
        **{f"POSTGRES_{name.upper()}": str(value) for name, value in given.items()},
    }
    settings.setdefault("POSTGRES_PASSWORD", "unused")
    return Fights({**settings, "AGGREGATE_CACHE_MAXSIZE": "1000"} if cache else settings)


def with_eventsourcing(database_url: str) -> Litestar:
    application = fights(database_url, cache=True)

    @post(PATH, sync_to_thread=True)
    def attack(campaign: str, data: dict[str, Any]) -> dict[str, int]:
        return {"version": application.attack(campaign, data["attacker"], data["target"])}

    return Litestar([attack], openapi_config=None, logging_config=None)


def bare(database_url: str, statement: str = _BARE) -> Litestar:
    async def keep_session(connection: object) -> None:
        """asyncpg's own reset would add a round trip."""

    @asynccontextmanager
    async def pooled(app: Litestar) -> AsyncIterator[None]:
        async with asyncpg.create_pool(database_url, max_size=16, reset=keep_session) as pool:
            await pool.execute(_BARE_TABLE)
            app.state.pool = pool
            yield

    @post(PATH)
    async def attack(campaign: str, data: dict[str, Any], state: State) -> dict[str, int]:
        bodies = [msgspec.json.encode({**data, "amount": n}) for n in range(EVENTS_A_REQUEST)]
        await state.pool.execute(statement, campaign, bodies)
        return {"stored": len(bodies)}

    return Litestar([attack], lifespan=[pooled], openapi_config=None, logging_config=None)


def notifying(database_url: str) -> Litestar:
    return bare(database_url, _NOTIFYING)


if __name__ == "__main__":
    kind, url, port = sys.argv[1:]
    app = {"eventsourcing": with_eventsourcing, "bare": bare, "notifying": notifying}[kind](url)
    uvicorn.run(app, port=int(port), access_log=False, log_level="warning")
