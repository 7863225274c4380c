"""What a command would do. Nothing is written, and no server face of a new action is drawn."""

from typing import Any

from msgspec import Struct

from projections import fields
from projections.action import Revision, Story
from projections.entity import Combatant
from projections.events.base import Event
from projections.events.corrections import Status
from service.dice.cup import DiceNeeded
from service.errors import Invalid
from service.history.commands import Amend, Undo
from service.history.correction import newly_voided
from service.history.outcomes import describe, outcome_differs
from service.history.replay import Replay
from service.ledger import correcting
from service.ledger.drafts import lay_table, step_on
from service.ledger.ledger import Ledger
from service.ledger.seats import Caller, Seat
from service.ledger.showing import through_filter
from service.rules.command import Command, Play
from service.rules.decide import decide, require_role
from service.rules.screen import HiddenNumber
from service.visibility.reader import Reader
from service.visibility.steps import Lens


class Needed(Struct):
    purpose: str
    count: int
    sides: int
    # Whether the caller may type these faces in.
    yours: bool


class PlayPreview(Struct, tag="play", tag_field="kind", kw_only=True):
    version: int
    # The next roll with no typed faces. Null when there is none, or it depends on a hidden number.
    needs: Needed | None
    complete: bool
    # What has happened up to that point.
    summary: str
    events: list[Event]


class FieldChange(Struct):
    subject: str
    name: str
    # Empty when the whole combatant comes or goes.
    field: str
    before: Any
    after: Any


class ActionChange(Struct):
    action: int
    status: Status
    text: str
    before: str
    after: str


class CorrectionPreview(Struct, tag="correction", tag_field="kind", kw_only=True):
    # Send it as If-Match, and the commit does exactly this or answers 412.
    version: int
    changes: list[FieldChange]
    actions: list[ActionChange]
    # If there are any, the commit needs `"void": true`.
    voided: list[int]


async def preview(
    ledger: Ledger, caller: Caller, command: Command
) -> PlayPreview | CorrectionPreview:
    require_role((await ledger.seat(caller)).member, command)
    async with ledger.database.snapshot() as connection:
        seat = await ledger.seat(caller, connection)
        if isinstance(command, Undo | Amend):
            require_role(seat.member, command)
            begun = await correcting.begin(ledger.games, connection, seat.head, command)
            return _correction(seat, begun.replay)
        if not isinstance(command, Play):
            raise Invalid("Only game commands and corrections have a preview.", field="type")
        return await through_filter(
            ledger, connection, seat, lambda reader: _play(ledger, seat, reader, command)
        )


def _play(ledger: Ledger, seat: Seat, reader: Reader, command: Play) -> PlayPreview:
    table = lay_table(ledger.games, seat.head, reader.today, seat.member, command, preview=True)
    needs, complete = None, False
    try:
        decide(table)
        complete = True
    except DiceNeeded as needed:
        yours = reader.is_gm or needed.purpose in command.own_dice
        needs = Needed(needed.purpose, needed.count, needed.sides, yours)
    except HiddenNumber:
        pass
    step = step_on(table, reader.today)
    view = Lens(reader, table.number, seat.member.id, step.context, stands=True).view(step)
    return PlayPreview(
        version=seat.head.version,
        needs=needs,
        complete=complete,
        summary=view.summary if any(event.phrase(step.names) for event in view.events) else "",
        events=view.events,
    )


def _correction(seat: Seat, replay: Replay) -> CorrectionPreview:
    changes = []
    for key, (old, new) in sorted(replay.parted.items()):
        bearer = new or old
        name = bearer.name if isinstance(bearer, Combatant) else key.partition(":")[2]
        changes += [FieldChange(key, name, *change) for change in fields.differences(old, new)]
    actions = [
        ActionChange(
            story.action.number,
            revision.status,
            describe(story.action.number, story.current, revision),
            _told(story, story.current),
            _told(story, revision),
        )
        for story, revision in replay.revised
        if revision.cause != "replayed" or outcome_differs(story.current, revision)
    ]
    return CorrectionPreview(
        version=seat.head.version, changes=changes, actions=actions, voided=[*newly_voided(replay)]
    )


def _told(story: Story, revision: Revision) -> str:
    told = [step.summary for step in revision.steps if step.status == "standing"]
    return " ".join(told) or f"Action {story.action.number} is {revision.status}."
