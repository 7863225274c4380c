"""Checking the actions that no rule decides: members, settings, reveals, disputes."""

from collections.abc import Callable, Mapping

from projections.action import ADMIN, SERVER, Action, Story
from projections.campaign import (
    BOOKMARKS,
    REVEALS,
    SETTINGS,
    Bookmarks,
    Member,
    Reveals,
    Settings,
    member_key,
)
from projections.context import Context
from projections.dispute import Dispute, dispute_key
from projections.entity import Entity
from projections.events import desk, disputes
from projections.events.desk import CampaignCreated, MemberAdded, Reseeded
from projections.events.disputes import DisputeChange
from projections.state import State
from projections.vocabulary import events_in, type_of
from service.audit.content import check_keys
from service.audit.report import Unsound
from service.ledger.campaigns import member_id
from service.ledger.commands import COMMAND_TYPES
from service.ledger.desk import COMMANDS
from service.rules.command import Command, Name
from service.rules.decide import require_role
from service.rules.reading import read_as

_EVENTS = frozenset(events_in(desk, disputes))


def ruleset_of(first: Action) -> str:
    founding = first.step.events[0] if first.step.events else None
    if not isinstance(founding, CampaignCreated):
        raise Unsound("it does not create a campaign")
    return founding.after.ruleset


def author_of(action: Action, today: State) -> Member:
    member = today.get(member_key(action.author))
    if not isinstance(member, Member) or member.revoked:
        raise Unsound(f"its author, “{action.author[:80]}”, was not a member")
    return member


def check_action(action: Action, today: State, story_of: Callable[[int], Story]) -> None:
    step = action.step
    for event in step.events:
        if type(event) not in _EVENTS or event.about or event.revises:
            raise Unsound(f"a “{type_of(event)}” event has no place in it")
        if isinstance(event, MemberAdded) and event.after.id != member_id(action.number):
            raise Unsound("the member that it adds has another action's id")
        if isinstance(event, CampaignCreated) and action.number != 1:
            raise Unsound("it creates the campaign again")
    _check_authority(action, today)

    talk = [event for event in step.events if isinstance(event, DisputeChange)]
    if not talk:
        if step.context != Context(kind="desk"):
            raise Unsound("it should be public, and name no combatant")
        return
    check_keys(step.context)
    about = talk[0].action
    if len(step.events) > 1 or not 1 <= about < action.number or talk[0].after.action != about:
        raise Unsound("its dispute is not over one earlier action")
    concerns = (about, story_of(about).action.author)
    if step.context.concerns != concerns or step.context.reads or step.context.scene:
        raise Unsound("its context is not that of the action in dispute")


def check_entities(action: Action, today: State, changed: Mapping[str, Entity | None]) -> None:
    number = action.number
    for key, entity in changed.items():
        was = today.get(key)
        if not _fits(key, was, entity, number):
            raise Unsound(f"it leaves “{key[:200]}” in a state that Rollbook never would")
        if isinstance(entity, Member | Settings):
            read_as(entity.name, Name, "name")
    members_changed = any(isinstance(entity, Member) for entity in changed.values())
    if (number == 1 or members_changed) and not gms_in(today.including(changed)):
        raise Unsound("it leaves the campaign without a GM")


def gms_in(state: State) -> list[Member]:
    return [member for member in state.all(Member) if member.role == "gm" and not member.revoked]


def _check_authority(action: Action, today: State) -> None:
    command, events = action.step.command, action.step.events
    if not isinstance(kind := command.get("type"), str):
        raise Unsound("its command has no type")
    if kind in COMMAND_TYPES:
        if COMMAND_TYPES[kind] not in COMMANDS:
            raise Unsound(f"“{kind}” is recorded as if no rule decided it")
        sent: Command = read_as(command, COMMAND_TYPES[kind], "command")
        require_role(author_of(action, today), sent)
        if "player" in sent.roles and not all(isinstance(e, DisputeChange) for e in events):
            raise Unsound(f"it does more than “{kind}” can")
    elif not all(isinstance(value, str | bool | None) for value in command.values()):
        raise Unsound("its command is not one that Rollbook writes")
    elif action.author == SERVER:
        if not all(isinstance(event, Reseeded) for event in events):
            raise Unsound("the server does nothing on its own but replace the seeds")
    elif action.author != ADMIN and author_of(action, today).role != "gm":
        raise Unsound(f"only a GM can send “{kind[:80]}”")


def _fits(key: str, was: Entity | None, entity: Entity | None, number: int) -> bool:
    past = range(1, number + 1)
    match entity:
        case Member():
            return key == member_key(entity.id) and (bool(was) or entity.id == member_id(number))
        case Settings():
            return key == SETTINGS and (
                not isinstance(was, Settings) or was.ruleset == entity.ruleset
            )
        case Reveals():
            shown = entity.actions
            return key == REVEALS and all(int(n) in past and shown[n] in past for n in shown)
        case Bookmarks():
            return key == BOOKMARKS and all(mark.action in past for mark in entity.marks.values())
        case Dispute():
            cited = (entity.number, entity.action, entity.correction or 1, *entity.thread)
            ends = (*entity.thread[:1], *entity.thread[-1:])
            return (
                key == dispute_key(entity.number)
                and ends == (entity.number, number)
                and all(n in past for n in cited)
            )
    return False
