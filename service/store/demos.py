"""Which campaigns are the samples."""

from service.store.database import Connection


async def claim(connection: Connection) -> dict[str, str]:
    """The sample campaign of each ruleset. Other servers wait until this transaction ends."""
    await connection.execute("LOCK TABLE demos IN EXCLUSIVE MODE")
    rows = await connection.fetch("SELECT ruleset, campaign FROM demos")
    return {row["ruleset"]: row["campaign"] for row in rows}


async def add(connection: Connection, ruleset: str, campaign: str) -> None:
    await connection.execute(
        "INSERT INTO demos (campaign, ruleset) VALUES ($1, $2)", campaign, ruleset
    )
