"""Making every projection again from the log alone. No rule runs and no die is rolled."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence

from projections.action import BLOCK
from projections.entity import Entity
from projections.entry import revisions_in
from projections.events.base import Change, Event
from projections.fold import PROJECTION_VERSION, Fold
from projections.state import blank
from projections.vocabulary import Vocabulary
from service.store import heads, log, postings, revisions
from service.store.appending import body_of, is_in_play
from service.store.database import Connection

# Called with how many actions are done, and how many there are.
Progress = Callable[[int, int], None]

# Small enough that other campaigns' requests get their turn in between.
_BLOCKS_AT_ONCE = 8

_CHANGES = """
SELECT number, array_agg(body ORDER BY position) FROM events
WHERE campaign = $1 AND number BETWEEN $2 AND $3 AND subject IS NOT NULL
GROUP BY number
"""

_CHANGES_OF_ONE = """
SELECT body FROM events WHERE campaign = $1 AND subject = $2 AND revises IS NULL
ORDER BY number, position
"""

_ADD_SNAPSHOTS = """
INSERT INTO snapshots (campaign, ruled, key, block, body)
SELECT $1, reading.ruled, key, block, reading.body
FROM unnest($2::text[], $3::integer[], $4::bytea[], $5::bytea[]) AS s (key, block, seen, ruled),
    LATERAL (VALUES (false, s.seen), (true, s.ruled)) AS reading (ruled, body)
"""

_CORRECTIONS = """
SELECT number FROM actions
WHERE campaign = $1 AND number <= $2 AND terms && ARRAY['event:undone', 'event:amended']
ORDER BY number
"""


async def corrections(
    connection: Connection, vocabulary: Vocabulary, campaign: str, version: int
) -> AsyncIterator[tuple[int, list[Event]]]:
    for (number,) in await connection.fetch(_CORRECTIONS, campaign, version):
        (entry,) = await log.entries(connection, campaign, [number])
        yield number, [vocabulary.event(row.body) for row in entry.rows]


async def fold_one(
    connection: Connection, vocabulary: Vocabulary, campaign: str, key: str
) -> Entity | None:
    """One entity straight from the log. It reads the whole campaign to find it."""
    entity = blank(key)
    for (body,) in await connection.fetch(_CHANGES_OF_ONE, campaign, key):
        if isinstance(change := vocabulary.event(body), Change):
            entity = vocabulary.evolve(entity, change)
    return entity


async def version_of(connection: Connection, campaign: str) -> int:
    return await connection.fetchval("SELECT version FROM campaigns WHERE id = $1", campaign) or 0


async def rebuild(
    connection: Connection,
    vocabulary: Vocabulary,
    campaign: str,
    progress: Progress | None = None,
    *,
    strict: bool = False,
) -> int:
    """Inside a transaction. Play goes on until the last few actions; returns the version."""
    await heads.lock_history(connection, campaign)
    version = await version_of(connection, campaign)

    await connection.execute("DELETE FROM revisions WHERE campaign = $1", campaign)
    revised: dict[int, Sequence[Change]] = {}
    terms: defaultdict[int, set[str]] = defaultdict(set)
    async for number, events in corrections(connection, vocabulary, campaign, version):
        await revisions.locate(connection, campaign, number, events)
        revised.update((n, [*revision.changes]) for n, revision in revisions_in(number, events))
        for action, own in revisions.terms_in(number, events).items():
            terms[action] |= own

    fold = Fold(vocabulary, revised, strict=strict)
    # A writer may close the open block at any moment, so its rows wait for the lock.
    closed = (version + 1) // BLOCK
    for first in range(0, closed, _BLOCKS_AT_ONCE):
        blocks = range(first, min(first + _BLOCKS_AT_ONCE, closed))
        if first == 0:
            await _clear(connection, campaign, 0, closed)
        await _fold_blocks(connection, vocabulary, campaign, fold, blocks, version)
        if progress:
            progress(blocks.stop * BLOCK - 1, version)

    await heads.lock(connection, campaign)
    version = await version_of(connection, campaign)
    await _clear(connection, campaign, closed, 2**31 - 1)
    blocks = range(closed, version // BLOCK + 1)
    await _fold_blocks(connection, vocabulary, campaign, fold, blocks, version)
    fold.finish()
    await postings.file(connection, campaign, terms)
    await _store_entities(connection, campaign, fold)
    if progress:
        progress(version, version)
    return version


async def _clear(connection: Connection, campaign: str, first: int, stop: int) -> None:
    for table in ("snapshots", "postings"):
        await connection.execute(
            f"DELETE FROM {table} WHERE campaign = $1 AND block >= $2 AND block < $3",
            campaign,
            first,
            stop,
        )


async def _fold_blocks(
    connection: Connection,
    vocabulary: Vocabulary,
    campaign: str,
    fold: Fold,
    blocks: range,
    version: int,
) -> None:
    numbers = range(max(blocks.start * BLOCK, 1), min(blocks.stop * BLOCK, version + 1))
    rows = await connection.fetch(_CHANGES, campaign, numbers.start, numbers.stop - 1)
    # PostgreSQL files these blocks on its own core while this process folds them.
    last_full = numbers.stop // BLOCK - 1
    filing = asyncio.create_task(
        postings.file_blocks(connection, campaign, blocks.start, last_full)
    )
    try:
        await asyncio.sleep(0)
        snapshots = [*_snapshots(vocabulary, fold, numbers, {row[0]: row[1] for row in rows})]
    finally:
        await filing
    if snapshots:
        await connection.execute(_ADD_SNAPSHOTS, campaign, *zip(*snapshots, strict=True))


def _snapshots(
    vocabulary: Vocabulary, fold: Fold, numbers: range, bodies: Mapping[int, Sequence[bytes]]
) -> Iterator[tuple[str, int, bytes | None, bytes | None]]:
    for number in numbers:
        events = map(vocabulary.event, bodies.get(number, ()))
        fold.add(number, [event for event in events if isinstance(event, Change)])
        if number % BLOCK == BLOCK - 1:
            for key, seen, ruled in fold.close_block():
                body = body_of(seen)
                yield key, number // BLOCK, body, body if ruled is seen else body_of(ruled)


async def _store_entities(connection: Connection, campaign: str, fold: Fold) -> None:
    await connection.execute("DELETE FROM entities WHERE campaign = $1", campaign)
    rows = [
        (campaign, key, is_in_play(entity := fold.seen.get(key)), first, last, body_of(entity))
        for key, (first, last) in fold.spans.items()
    ]
    await connection.copy_records_to_table("entities", records=rows)
    await connection.execute(
        "UPDATE campaigns SET generation = generation + 1, projection_version = $2 WHERE id = $1",
        campaign,
        PROJECTION_VERSION,
    )
