"""Undo and amend, against the stored log."""

from typing import Any, NamedTuple, TypeAlias

from projections.action import BLOCK, Action
from service.history.commands import Amend, Undo
from service.history.correction import plan_of, record, refuse_unasked_voids, work_out
from service.history.replay import Replay
from service.ledger.past import StoredPast
from service.ledger.writer import Writer
from service.rules.games import Games
from service.store import revisions, timeline
from service.store.appending import Retry
from service.store.database import Connection
from service.store.heads import Head

AnyCorrection: TypeAlias = Undo | Amend[Any]


class Begun(NamedTuple):
    past: StoredPast
    replay: Replay


async def begin(games: Games, connection: Connection, head: Head, command: AnyCorrection) -> Begun:
    past = StoredPast(connection, games.vocabulary, head)
    ruleset = games.rulesets[head.ruleset]
    return Begun(past, await work_out(games, ruleset, past, head.state, command))


async def _catch_up(writer: Writer, begun: Begun, command: AnyCorrection) -> Replay:
    """The result is as if the correction had arrived after the play that it raced with."""
    past, replay = begun
    if past.version == writer.head.version:
        return replay
    past.extend_to(writer.head.version)
    # That play may itself be among what is undone, or have taken an id that an amend chose.
    if await plan_of(past, writer.head.state, command) != replay.plan:
        return (await begin(writer.games, writer.connection, writer.head, command)).replay
    await replay.run()
    return replay


async def commit(
    writer: Writer, begun: Begun, command: AnyCorrection, retry: Retry | None
) -> Action:
    connection, campaign = writer.connection, writer.head.campaign
    replay = await _catch_up(writer, begun, command)
    refuse_unasked_voids(replay, command)

    number = writer.head.version + 1
    step = record(replay, command, number)
    changed = {key: parted.new for key, parted in replay.parted.items()}
    action = await writer.append(writer.seat.member.id, step, changed, retry)
    originals = {story.action.number: story.action.step for story, _ in replay.revised}
    await revisions.file(connection, campaign, number, step.events, originals)
    # The open block has no snapshots yet.
    closed = {
        place: entity for place, entity in replay.snapshots.items() if place[1] < number // BLOCK
    }
    await timeline.correct_snapshots(connection, campaign, replay.outdated, closed)
    await writer.close_block()
    return action
