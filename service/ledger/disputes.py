"""Disputes, open and settled, each with what was said."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from projections.action import Story
from projections.dispute import Dispute, Outcome, dispute_key
from projections.events.disputes import DisputeCommented, DisputeOpened, DisputeResolved
from service.errors import Unknown
from service.ledger.ledger import Ledger
from service.ledger.scanning import Scan, Window, whole_log
from service.ledger.seats import Caller, Seat
from service.ledger.showing import show_actions
from service.rules.command import ActionNumber
from service.store import timeline
from service.store.database import Connection
from service.visibility.actions import Corrections, show
from service.visibility.reader import Reader
from service.visibility.views import ActionView

_OPENED = "event:dispute_opened"


class DisputeSearch(Window, frozen=True, kw_only=True):
    status: Literal["open", "settled", "upheld", "overturned"] | None = None
    action: Annotated[ActionNumber, Meta(description="Only those over this action.")] | None = None
    limit: Annotated[int, Meta(ge=1, le=100)] = 50


class Remark(Struct, kw_only=True):
    number: int
    kind: Literal["dispute", "comment", "ruling"]
    author: str
    author_name: str
    time: datetime
    text: str


class DisputeView(Struct, kw_only=True):
    number: int
    action: int
    # Of the disputed action, as it now stands.
    summary: str
    status: Outcome
    # For one that was overturned.
    correction: int | None
    thread: list[Remark]


class DisputePage(Struct):
    disputes: list[DisputeView]
    version: int
    next_before: int | None
    next_after: int | None


async def page(ledger: Ledger, caller: Caller, search: DisputeSearch) -> DisputePage:
    return await page_for(ledger, await ledger.seat(caller), search)


async def page_for(ledger: Ledger, seat: Seat, search: DisputeSearch) -> DisputePage:
    async def narrow(connection: Connection, numbers: Sequence[int]) -> list[int]:
        if search.status == "open":
            return [n for n in numbers if dispute_key(n) in seat.head.state.entities]
        found = await _entities(ledger, connection, seat, numbers)
        wanted = ("upheld", "overturned") if search.status == "settled" else (search.status,)
        return [dispute.number for dispute in found if dispute.status in wanted]

    terms = [_OPENED] if search.action is None else [_OPENED, f"concerns:{search.action}"]
    scan = Scan(ledger, seat, terms, _if_visible, narrow if search.status else None)
    found = await scan.page(whole_log(seat), search, search.limit)
    views = await _show(ledger, seat, found.items)
    return DisputePage(views, seat.head.version, found.next_before, found.next_after)


async def dispute(ledger: Ledger, caller: Caller, number: int) -> DisputeView:
    seat = await ledger.seat(caller)
    only = Window(after=number - 1, before=number + 1).within(whole_log(seat))
    if not await Scan(ledger, seat, (), _if_visible).first(only, 1):
        raise Unknown(f"There is no dispute {number}.", field="number")
    (view,) = await _show(ledger, seat, [number])
    return view


def _if_visible(reader: Reader, story: Story, corrections: Corrections) -> int | None:
    view = show(reader, story, corrections)
    return view.number if any(isinstance(e, DisputeOpened) for e in view.events) else None


async def _entities(
    ledger: Ledger, connection: Connection, seat: Seat, numbers: Sequence[int]
) -> list[Dispute]:
    head, keys = seat.head, [dispute_key(number) for number in numbers]
    found = await timeline.entities_at(
        connection, ledger.vocabulary, head.campaign, head.version, keys, ruled=False
    )
    return [entity for key in keys if isinstance(entity := found[key], Dispute)]


async def _show(ledger: Ledger, seat: Seat, numbers: Sequence[int]) -> list[DisputeView]:
    if not numbers:
        return []
    async with ledger.database.connection() as connection:
        disputes = await _entities(ledger, connection, seat, numbers)
        wanted = {number for one in disputes for number in (one.action, *one.thread)}
        views = {view.number: view for view in await show_actions(ledger, connection, seat, wanted)}
    return [
        DisputeView(
            number=one.number,
            action=one.action,
            summary=views[one.action].summary,
            status=one.status,
            correction=one.correction,
            thread=[remark for number in one.thread for remark in _remarks(views[number])],
        )
        for one in disputes
    ]


def _remarks(view: ActionView) -> Iterator[Remark]:
    for event in view.events:
        kind: Literal["dispute", "comment", "ruling"]
        match event:
            case DisputeOpened(reason=text):
                kind = "dispute"
            case DisputeCommented(text=text):
                kind = "comment"
            case DisputeResolved(reason=text):
                kind = "ruling"
            case _:
                continue
        yield Remark(
            number=view.number,
            kind=kind,
            author=view.author,
            author_name=view.author_name,
            time=view.time,
            text=text,
        )
