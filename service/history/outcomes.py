"""Whether an action came out differently, and how to say so."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from msgspec.structs import asdict

from projections.action import Revision, Step
from projections.events.base import Change, Event, Names, Shift
from projections.events.corrections import Status

_INCIDENTAL = ("version", "working", "about", "revises", "before")


def status_of(original: Step, steps: Sequence[Step]) -> Status:
    own = steps[-1]
    if own.status != "standing":
        return own.status
    as_played = len(steps) == 1 and own.command == original.command
    return "standing" if as_played and _outcome(own) == _outcome(original) else "revised"


def outcome_differs(was: Revision, now: Revision) -> bool:
    """The same loss from a different total is the same outcome."""
    return [(s.status, _outcome(s)) for s in was.steps] != [
        (s.status, _outcome(s)) for s in now.steps
    ]


def describe(number: int, was: Revision, now: Revision) -> str:
    """What a correction does to one action, in plain words."""
    before = {step.inserted: step for step in was.steps}
    told = [
        _describe_step(number, before.pop(step.inserted, None), step, pinned=now.cause == "pinned")
        for step in now.steps
    ]
    told += [f"No longer inserted before action {number}: {s.summary}" for s in before.values()]
    return " ".join(filter(None, told)) or f"Action {number} has the same outcome."


def _describe_step(number: int, was: Step | None, now: Step, *, pinned: bool) -> str:
    who = f"A command inserted before action {number}" if now.inserted else f"Action {number}"
    if was is None:
        return f"Inserted before action {number}: {now.summary}"
    if now.status != was.status:
        return {
            "standing": f"{who} stands again. {now.summary}",
            "undone": f"{who} is undone.",
            "voided": f"{who} is voided: {now.refusal}",
        }[now.status]
    if _outcome(was) == _outcome(now):
        return f"{who} keeps its outcome." if pinned else ""
    old_names, new_names = Names(was.context.names), Names(now.context.names)
    spoken = zip_longest(
        [(text, event) for event in was.events if (text := event.phrase(old_names))],
        [(text, event) for event in now.events if (text := event.phrase(new_names))],
    )
    for old, new in spoken:
        if new is None:
            return f"{who} no longer has this result: {old[0]}."
        working = f" ({new[1].working})" if new[1].working else ""
        if old is None:
            return f"{who} has a further result: {new[0]}{working}."
        if old[0] != new[0]:
            return f"{who} changes. Before, {old[0]}; now, {new[0]}{working}."
    return f"{who} ends the same way, on other numbers."


def _outcome(step: Step) -> list[tuple[type[Event], dict[str, Any]]]:
    return [(type(event), _facts(event)) for event in step.events]


def _facts(event: Event) -> dict[str, Any]:
    facts = {name: value for name, value in asdict(event).items() if name not in _INCIDENTAL}
    if isinstance(event, Shift) or (isinstance(event, Change) and not event.field):
        del facts["after"]
    return facts
