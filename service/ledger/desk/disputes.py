"""Disputing an action, talking it over, and ruling on it."""

from typing import ClassVar, Literal

from msgspec.structs import replace

from projections.action import Step, Story
from projections.context import Context
from projections.dispute import Dispute, dispute_key
from projections.events.base import Event
from projections.events.disputes import DisputeCommented, DisputeOpened, DisputeResolved
from projections.fields import as_json
from projections.state import State
from service.errors import Conflict, Invalid, Unknown
from service.ledger.desk.lookup import story_of
from service.ledger.ledger import Ledger
from service.ledger.writer import Writer
from service.rules.command import ActionNumber, Command, Reason
from service.visibility.actions import lens_on
from service.visibility.reader import Reader

MOST_IN_THREAD = 200


class OpenDispute(Command, frozen=True, kw_only=True, tag="dispute"):
    """Challenges an action. The dispute is known by the number of this command's action."""

    action: ActionNumber
    reason: Reason

    roles: ClassVar[tuple[str, ...]] = ("gm", "player")


class Comment(Command, frozen=True, kw_only=True, tag="comment"):
    """Adds to an open dispute."""

    dispute: ActionNumber
    text: Reason

    roles: ClassVar[tuple[str, ...]] = ("gm", "player")


class ResolveDispute(Command, frozen=True, kw_only=True, tag="resolve_dispute"):
    """Upholds the action, or overturns it. `correction` defaults to its latest one."""

    dispute: ActionNumber
    outcome: Literal["upheld", "overturned"]
    reason: Reason
    correction: ActionNumber | None = None


async def open_dispute(ledger: Ledger, writer: Writer, command: OpenDispute) -> Step:
    number, member = writer.head.version + 1, writer.seat.member
    story = await _visible(writer, command.action, "action", f"action {command.action}")
    for other in writer.head.state.all(Dispute):
        if other.action == command.action:
            raise Conflict(
                f"Action {other.action} is already disputed. Comment on dispute {other.number}.",
                field="action",
            )
    opened = DisputeOpened(
        subject=dispute_key(number),
        field="",
        before=None,
        after=Dispute(number, command.action, member.id, thread=(number,)),
        action=command.action,
        reason=command.reason,
    )
    return _step(command, story, opened)


async def comment(ledger: Ledger, writer: Writer, command: Comment) -> Step:
    dispute, story = await _open(writer, command.dispute)
    if len(dispute.thread) >= MOST_IN_THREAD:
        raise Conflict("This dispute has run long enough: a GM must rule on it.", field="dispute")
    commented = DisputeCommented(
        subject=dispute_key(dispute.number),
        field="",
        before=dispute,
        after=replace(dispute, thread=(*dispute.thread, writer.head.version + 1)),
        action=dispute.action,
        text=command.text,
    )
    return _step(command, story, commented)


async def resolve(ledger: Ledger, writer: Writer, command: ResolveDispute) -> Step:
    dispute, story = await _open(writer, command.dispute)
    correction = None
    if command.outcome == "overturned":
        corrections = [revision.by for revision in story.revisions]
        correction = command.correction or max(corrections, default=0)
        if correction not in corrections or (story.current.status == "standing"):
            raise Conflict(
                f"To overturn action {dispute.action}, first undo or amend it, "
                "then name that correction here.",
                field="correction",
            )
    elif command.correction is not None:
        raise Invalid("An action that is upheld has no correction.", field="correction")
    thread = (*dispute.thread, writer.head.version + 1)
    resolved = DisputeResolved(
        subject=dispute_key(dispute.number),
        field="",
        before=dispute,
        after=replace(dispute, status=command.outcome, thread=thread, correction=correction),
        action=dispute.action,
        reason=command.reason,
    )
    return _step(command, story, resolved)


async def _open(writer: Writer, number: int) -> tuple[Dispute, Story]:
    dispute = await writer.using(lambda state: state.get(dispute_key(number)))
    if not isinstance(dispute, Dispute):
        raise Unknown(f"There is no dispute {number}.", field="dispute")
    story = await _visible(writer, dispute.action, "dispute", f"dispute {number}")
    if dispute.status != "open":
        raise Conflict(f"Dispute {number} has been settled.", field="dispute")
    return dispute, story


async def _visible(writer: Writer, number: int, field: str, what: str) -> Story:
    story, member = await story_of(writer, number, field), writer.seat.member

    def is_sealed(state: State) -> bool:
        return lens_on(Reader(member, state), story, story.latest).sealed

    if await writer.using(is_sealed):
        raise Unknown(f"There is no {what}.", field=field)
    return story


def _step(command: Command, disputed: Story, event: Event) -> Step:
    """What is said of an action goes to those who can see that action."""
    own = disputed.latest.context
    context = Context(
        kind="desk",
        visibility=own.visibility,
        named=own.named,
        names={key: own.names.get(key, key) for key in own.named},
        veils={key: veil for key, veil in own.veils.items() if key in own.named},
        concerns=(disputed.action.number, disputed.action.author),
    )
    return Step(as_json(command), context, (event,))
