"""Disputing an action, talking it over, and ruling on it."""

from typing import ClassVar, Literal

from msgspec.structs import replace

from projections.action import Step, Story
from projections.context import Context
from projections.dispute import Dispute, dispute_key
from projections.entity import Combatant, Veil
from projections.events.disputes import DisputeCommented, DisputeOpened, DisputeResolved
from projections.fields import as_json
from projections.state import State
from service.errors import Conflict, Invalid, Unknown
from service.ledger.desk.lookup import story_of
from service.ledger.ledger import Ledger
from service.ledger.writer import Writer
from service.rules.command import ActionNumber, Command, Reason
from service.visibility.actions import lens_on
from service.visibility.reader import ANYONE, Reader

MOST_IN_THREAD = 200
# Counted by member, since a count over everyone would tell of disputes that are sealed.
MOST_OPEN = 50

# Spectators only read.
_AT_THE_TABLE = ("gm", "player")


class OpenDispute(Command, frozen=True, kw_only=True, tag="dispute"):
    """Challenges an action. The dispute is known by the number of this command's action."""

    action: ActionNumber
    reason: Reason

    roles: ClassVar[tuple[str, ...]] = _AT_THE_TABLE


class Comment(Command, frozen=True, kw_only=True, tag="comment"):
    """Adds to an open dispute."""

    dispute: ActionNumber
    text: Reason

    roles: ClassVar[tuple[str, ...]] = _AT_THE_TABLE


class ResolveDispute(Command, frozen=True, kw_only=True, tag="resolve_dispute"):
    """Upholds the action, or overturns it. `correction` defaults to its latest undo or amend."""

    dispute: ActionNumber
    outcome: Literal["upheld", "overturned"]
    reason: Reason
    correction: ActionNumber | None = None


async def open_dispute(ledger: Ledger, writer: Writer, command: OpenDispute) -> Step:
    number, member = writer.head.version + 1, writer.seat.member
    story = await story_of(writer, command.action, "action")
    if not await _sees(writer, story):
        raise Unknown(f"There is no action {command.action}.", field="action")
    if story.action.step.context.concerns:
        raise Conflict(
            f"Action {command.action} is part of a dispute. Comment on that one.", field="action"
        )
    await _require_room(writer, command.action)
    opened = DisputeOpened(
        subject=dispute_key(number),
        field="",
        before=None,
        after=Dispute(number, command.action, member.id, thread=(number,)),
        action=command.action,
        reason=command.reason,
    )
    context = await writer.using(lambda state: _audience_of(story, state))
    return Step(as_json(command), context, (opened,))


async def comment(ledger: Ledger, writer: Writer, command: Comment) -> Step:
    dispute, context = await _open(writer, command.dispute)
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
    return Step(as_json(command), context, (commented,))


async def resolve(ledger: Ledger, writer: Writer, command: ResolveDispute) -> Step:
    dispute, context = await _open(writer, command.dispute)
    correction = None
    if command.outcome == "overturned":
        story = await story_of(writer, dispute.action, "dispute")
        correction = _overturning(story, command.correction)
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
    return Step(as_json(command), context, (resolved,))


def _overturning(story: Story, named: int | None) -> int:
    number, current = story.action.number, story.current
    if current.status == "standing":
        raise Conflict(
            f"Action {number} still stands as it was played. Undo or amend it, then overturn it.",
            field="correction",
        )
    if named is None:
        aimed = (r.by for r in story.revisions if r.by in current.holds and r.cause != "pinned")
        return max(aimed, default=current.by)
    if all(revision.by != named for revision in story.revisions):
        raise Conflict(f"Action {named} did not correct action {number}.", field="correction")
    return named


async def _require_room(writer: Writer, action: int) -> None:
    disputes = [*writer.head.state.all(Dispute)]
    for other in disputes:
        if other.action == action and await _sees(
            writer, await story_of(writer, other.number, "action")
        ):
            raise Conflict(
                f"Action {action} is already disputed. Comment on dispute {other.number}.",
                field="action",
            )
    if sum(other.member == writer.seat.member.id for other in disputes) >= MOST_OPEN:
        raise Conflict(f"You have {MOST_OPEN} disputes open. A GM must rule on one first.")


async def _open(writer: Writer, number: int) -> tuple[Dispute, Context]:
    """The dispute, and the audience that its whole thread keeps."""
    dispute = await writer.using(lambda state: state.get(dispute_key(number)))
    if isinstance(dispute, Dispute):
        opening = await story_of(writer, number, "dispute")
        if await _sees(writer, opening):
            if dispute.status != "open":
                raise Conflict(f"Dispute {number} has been settled.", field="dispute")
            return dispute, opening.action.step.context
    raise Unknown(f"There is no dispute {number}.", field="dispute")


async def _sees(writer: Writer, story: Story) -> bool:
    member = writer.seat.member
    return await writer.using(
        lambda state: not lens_on(Reader(member, state), story, story.latest).sealed
    )


def _audience_of(disputed: Story, today: State) -> Context:
    """What is said of an action goes to those who can see that action."""
    own = disputed.latest.context
    lens = lens_on(Reader(ANYONE, today), disputed, disputed.latest)
    veils: dict[str, Veil] = {
        key: veil for key in own.named if (veil := lens.sight([key])) != "open"
    }
    bearers = (today.get(key) for key in veils if lens.stands)
    return Context(
        kind="desk",
        visibility=own.visibility,
        named=own.named,
        names={key: own.names.get(key, key) for key in own.named},
        veils=veils,
        concerns=(disputed.action.number, disputed.action.author),
        arrivals={key: own.arrivals[key] for key in veils if key in own.arrivals}
        | {c.id: c.arrived for c in bearers if isinstance(c, Combatant) and c.arrived},
    )
