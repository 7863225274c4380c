"""The index of actions by term."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from projections.action import BLOCK
from service.store.database import Connection

_MERGE = """
ON CONFLICT (campaign, term, block) DO UPDATE SET bits = postings.bits | excluded.bits
WHERE excluded.bits & ~postings.bits <> 0
"""

# Neighbouring actions often have the same terms, and are then taken apart only once.
_FILE_BLOCKS = f"""
INSERT INTO postings (campaign, term, block, bits)
SELECT $1, term, block, bit_or(bits) FROM (
    SELECT unnest(terms COLLATE "C") AS term, number / {BLOCK} AS block,
        bit_or(1::bigint << (number % {BLOCK})) AS bits
    FROM actions
    WHERE campaign = $1 AND number >= $2 * {BLOCK} AND number < ($3 + 1) * {BLOCK}
    GROUP BY terms COLLATE "C", 2
) AS filed
GROUP BY 2, 3
"""

_FILE = f"""
INSERT INTO postings (campaign, term, block, bits)
SELECT $1, term, number / {BLOCK}, bit_or(1::bigint << (number % {BLOCK}))
FROM unnest($2::text[], $3::integer[]) AS filed (term, number)
GROUP BY 2, 3
{_MERGE}
"""

_OF_TERMS = f"""
SELECT term, block, bits FROM postings
WHERE campaign = $1 AND term = ANY($2) AND block >= $3 / {BLOCK}
UNION ALL
SELECT term, number / {BLOCK}, 1::bigint << (number % {BLOCK})
FROM actions, unnest(terms) AS term
WHERE campaign = $1 AND number >= greatest($3, $4 / {BLOCK} * {BLOCK}) AND term = ANY($2)
"""


async def file_block(connection: Connection, campaign: str, block: int) -> None:
    """A correction may have filed some of its actions already."""
    await connection.execute(_FILE_BLOCKS + _MERGE, campaign, block, block)


async def file_cleared_blocks(connection: Connection, campaign: str, first: int, last: int) -> None:
    await connection.execute(_FILE_BLOCKS, campaign, first, last)


async def file(connection: Connection, campaign: str, terms: Mapping[int, Iterable[str]]) -> None:
    """Files revised actions under what they now read and say."""
    pairs = [(term, number) for number, own in terms.items() for term in own]
    if pairs:
        await connection.execute(_FILE, campaign, *zip(*pairs, strict=True))


def numbers_in(block: int, bits: int) -> Iterator[int]:
    return (block * BLOCK + bit for bit in range(BLOCK) if bits >> bit & 1)


async def filed_under(
    connection: Connection, campaign: str, terms: Collection[str], first: int, version: int
) -> dict[str, list[int]]:
    """For each term, the actions from `first` to `version`, in order."""
    found: dict[str, set[int]] = {term: set() for term in terms}
    for term, block, bits in await connection.fetch(_OF_TERMS, campaign, [*terms], first, version):
        found[term].update(n for n in numbers_in(block, bits) if first <= n <= version)
    return {term: sorted(numbers) for term, numbers in found.items()}
