"""Pages of the log."""

from typing import Annotated

from msgspec import Meta, Struct

from service.ledger.ledger import Ledger
from service.ledger.seats import Caller
from service.ledger.showing import show_actions
from service.rules.command import Input
from service.visibility.views import ActionView

Cursor = Annotated[int, Meta(ge=0, le=2**31 - 1)]


class Search(Input, frozen=True, kw_only=True):
    """With `before` alone, the page is the last one ahead of it; otherwise it follows `after`."""

    after: Cursor | None = None
    before: Cursor | None = None
    limit: Annotated[int, Meta(ge=1, le=1_000)] = 100


class Page(Struct):
    # Oldest first.
    actions: list[ActionView]
    version: int


async def page(ledger: Ledger, caller: Caller, search: Search) -> Page:
    seat = await ledger.seat(caller)
    stop = seat.head.version + 1
    numbers = range(
        (search.after or 0) + 1, stop if search.before is None else min(search.before, stop)
    )
    backwards = search.after is None and search.before is not None
    numbers = numbers[-search.limit :] if backwards else numbers[: search.limit]
    async with ledger.database.connection() as connection:
        return Page(await show_actions(ledger, connection, seat, numbers), seat.head.version)
