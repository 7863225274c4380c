"""Bringing a database up to date."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, NullPool, text
from sqlalchemy.ext.asyncio import create_async_engine

import migrations
from service.errors import Conflict
from service.store.database import connect


async def migrate(url: str) -> None:
    """All or nothing, and one process at a time."""
    driver = await connect(url)

    async def connected() -> object:
        return driver

    engine = create_async_engine(
        "postgresql+asyncpg://", async_creator=connected, poolclass=NullPool
    )
    try:
        if driver.get_server_version().major < 15:
            raise Conflict("Rollbook needs PostgreSQL 15 or newer.")
        if driver.get_settings().server_encoding != "UTF8":
            raise Conflict("Rollbook needs a database that was created with ENCODING 'UTF8'.")
        async with engine.begin() as connection:
            await connection.execute(text("SELECT pg_advisory_xact_lock(hashtext('rollbook'))"))
            await connection.run_sync(_upgrade)
    except CommandError as error:
        raise Conflict(f"A newer Rollbook has used this database. Upgrade. ({error})") from error
    finally:
        await engine.dispose()
        driver.terminate()


def _upgrade(connection: Connection) -> None:
    config = Config(attributes={"connection": connection})
    folder = str(Path(migrations.__file__).parent)
    config.set_main_option("script_location", folder.replace("%", "%%"))
    command.upgrade(config, "head")
