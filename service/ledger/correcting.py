"""Undo and amend, against the stored log."""

from typing import Any, NamedTuple, TypeAlias

from projections.action import BLOCK, Action
from service.history.commands import Amend, Undo
from service.history.correction import record, refuse_unasked_voids, work_out
from service.history.replay import Replay
from service.ledger.ledger import Ledger
from service.ledger.past import StoredPast
from service.ledger.seats import Seat
from service.ledger.writer import Writer
from service.store import revisions, timeline
from service.store.appending import Retry
from service.store.database import Connection

AnyCorrection: TypeAlias = Undo | Amend[Any]


class Begun(NamedTuple):
    past: StoredPast
    replay: Replay


async def begin(
    ledger: Ledger, connection: Connection, seat: Seat, command: AnyCorrection
) -> Begun:
    head = seat.head
    past = StoredPast(connection, ledger.vocabulary, head)
    ruleset = ledger.games.rulesets[head.ruleset]
    return Begun(past, await work_out(ledger.games, ruleset, past, head.state, command))


async def commit(
    writer: Writer, begun: Begun, command: AnyCorrection, retry: Retry | None
) -> Action:
    connection, campaign, replay = writer.connection, writer.head.campaign, begun.replay
    begun.past.extend_to(writer.head.version)
    await replay.run()
    refuse_unasked_voids(replay, command)

    number = writer.head.version + 1
    step = record(replay, command, number)
    changed = {key: parted.new for key, parted in replay.parted.items()}
    action = await writer.append(writer.seat.member.id, step, changed, retry)
    await revisions.file(connection, campaign, number, step.events)
    # The open block has no snapshots yet.
    closed = {
        place: entity for place, entity in replay.snapshots.items() if place[1] < number // BLOCK
    }
    await timeline.correct_snapshots(connection, campaign, replay.outdated, closed)
    await writer.close_block()
    return action
