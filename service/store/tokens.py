"""Members' tokens. Only their digests are ever stored."""

from service.store.database import Connection


async def add(connection: Connection, campaign: str, member: str, digest: bytes) -> None:
    await connection.execute(
        "INSERT INTO tokens (campaign, digest, member) VALUES ($1, $2, $3)",
        campaign,
        digest,
        member,
    )


async def member_of(connection: Connection, campaign: str, digest: bytes) -> str | None:
    member: str | None = await connection.fetchval(
        "SELECT member FROM tokens WHERE campaign = $1 AND digest = $2", campaign, digest
    )
    return member
