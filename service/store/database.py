"""Connections, and what it means when there are none to be had."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, TypeAlias

import asyncpg
from asyncpg import exceptions as pg

from service.errors import DatabaseAway

if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.Connection[Any] | asyncpg.pool.PoolConnectionProxy[Any]
else:
    Connection = asyncpg.Connection

_CONNECT_SECONDS = 3
_WAIT_FOR_POOL_SECONDS = 30
_AWAY = (
    OSError,
    pg.PostgresConnectionError,
    pg.OperatorInterventionError,
    pg.InsufficientResourcesError,
    pg.ReadOnlySQLTransactionError,
    pg.ObjectNotInPrerequisiteStateError,
    pg.TargetServerAttributeNotMatched,
)
_TRY_AGAIN = "The database is not answering. Send it again, with the same Idempotency-Key."


async def connect(url: str) -> "asyncpg.Connection[Any]":
    """A connection outside the pool. Its error is meant for the operator, and says why."""
    try:
        return await asyncpg.connect(url, timeout=_CONNECT_SECONDS)
    except (*_AWAY, asyncpg.PostgresError, asyncpg.InterfaceError, ValueError) as error:
        why = str(error).splitlines()[0] if str(error) else "it did not answer in time"
        raise DatabaseAway(f"Cannot reach the database: {why}") from error


class Database:
    def __init__(self, url: str, pool_size: int = 16) -> None:
        self.url = url
        self._pool_size = pool_size

    @asynccontextmanager
    async def opened(self) -> AsyncIterator["Database"]:
        self._pool = await asyncpg.create_pool(
            self.url,
            min_size=0,
            max_size=self._pool_size,
            timeout=_CONNECT_SECONDS,
            init=_insist_on_durability,
            reset=_keep_session,
        )
        try:
            yield self
        finally:
            self._pool.terminate()

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        try:
            async with self._pool.acquire(timeout=_WAIT_FOR_POOL_SECONDS) as connection:
                yield connection
        except _AWAY as error:
            raise DatabaseAway(_TRY_AGAIN) from error
        except (asyncpg.InterfaceError, pg.InternalClientError) as error:
            # How asyncpg reports a connection that was lost between two statements.
            if isinstance(error, ValueError):
                raise
            raise DatabaseAway(_TRY_AGAIN) from error

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        async with self.connection() as connection, connection.transaction():
            yield connection

    @asynccontextmanager
    async def snapshot(self) -> AsyncIterator[Connection]:
        """For a read of several statements that must agree with one another."""
        async with (
            self.connection() as connection,
            connection.transaction(isolation="repeatable_read", readonly=True),
        ):
            yield connection

    async def ping(self) -> None:
        async with self.connection() as connection:
            await connection.execute("SELECT 1")


async def _insist_on_durability(connection: Connection) -> None:
    # Stronger settings, such as remote_apply, are the operator's to keep.
    if await connection.fetchval("SHOW synchronous_commit") == "off":
        await connection.execute("SET synchronous_commit = on")


async def _keep_session(connection: Connection) -> None:
    """Nothing here leaves state on a session, and asyncpg's own reset costs a round trip."""
