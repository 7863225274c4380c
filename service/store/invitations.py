"""Open invitations. Only the digests of their codes are stored, and the database keeps the time."""

from datetime import datetime, timedelta
from typing import NamedTuple

from service.store.database import Connection


class Open(NamedTuple):
    member: str
    expires: datetime


async def add(
    connection: Connection,
    campaign: str,
    member: str,
    issuer: str,
    digest: bytes,
    lifetime: timedelta,
) -> datetime:
    """Returns when it expires."""
    expires: datetime = await connection.fetchval(
        """
        INSERT INTO invitations (campaign, member, issuer, digest, expires)
        VALUES ($1, $2, $3, $4, date_trunc('second', now()) + $5)
        RETURNING expires
        """,
        campaign,
        member,
        issuer,
        digest,
        lifetime,
    )
    return expires


async def find(connection: Connection, campaign: str, digest: bytes) -> Open | None:
    row = await connection.fetchrow(
        """
        SELECT member, expires FROM invitations
        WHERE campaign = $1 AND digest = $2 AND expires > now()
        """,
        campaign,
        digest,
    )
    return None if row is None else Open(*row)


async def take(connection: Connection, campaign: str, digest: bytes) -> str | None:
    """Uses it up, and returns whom it was for."""
    member: str | None = await connection.fetchval(
        """
        DELETE FROM invitations WHERE campaign = $1 AND digest = $2 AND expires > now()
        RETURNING member
        """,
        campaign,
        digest,
    )
    return member


async def expiry_by_member(connection: Connection, campaign: str) -> dict[str, datetime]:
    rows = await connection.fetch(
        """
        SELECT member, max(expires) FROM invitations
        WHERE campaign = $1 AND expires > now() GROUP BY member
        """,
        campaign,
    )
    return {row["member"]: row["max"] for row in rows}


async def withdraw(
    connection: Connection, campaign: str, *, member: str | None = None, issuer: str | None = None
) -> None:
    """Those that match whichever of the two are given."""
    await connection.execute(
        """
        DELETE FROM invitations
        WHERE campaign = $1 AND member = coalesce($2, member) AND issuer = coalesce($3, issuer)
        """,
        campaign,
        member,
        issuer,
    )
