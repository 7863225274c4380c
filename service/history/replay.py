"""Following a correction forward, through the actions that it reaches and no others."""

import functools
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from projections.action import BLOCK, Revision, Step, Story
from projections.context import Context, rolled_for
from projections.entity import Combatant, Entity
from projections.events.base import Change
from projections.events.common.remarks import CameToNothing
from projections.events.corrections import Cause
from projections.state import ROSTER, NotLoaded, State
from service.dice.cup import Cup
from service.errors import Refusal
from service.history.intent import Intent, intents, seeds_used
from service.history.outcomes import status_of
from service.history.past import Past
from service.history.plan import PENDING, Order, Plan
from service.rules.command import Play
from service.rules.decide import decide
from service.rules.games import Games
from service.rules.pinning import keep
from service.rules.ruleset import Ruleset
from service.rules.table import Table

Values = dict[str, Entity | None]


class Parted(NamedTuple):
    """One key, as the log had it and as the correction has it."""

    old: Entity | None
    new: Entity | None


class Revised(NamedTuple):
    story: Story
    revision: Revision


class Replay:
    def __init__(self, games: Games, ruleset: Ruleset, past: Past, plan: Plan) -> None:
        self.plan = plan
        self.parted: dict[str, Parted] = {}
        self.revised: list[Revised] = []
        # Each key's last new value in each block, and the runs of blocks (first, stop) that it
        # ended parted: there, any stored snapshot of it is out of date.
        self.snapshots: dict[tuple[str, int], Entity | None] = {}
        self.outdated: dict[str, list[tuple[int, int]]] = {}
        self._games, self._ruleset, self._past = games, ruleset, past
        self._ordered = sorted(plan.orders, reverse=True)
        self._position = 0

    async def run(self) -> None:
        """Replays as far as the past goes. Call it again after the past has grown."""
        while number := await self._next():
            self._position = number
            story = await self._past.story(number)
            if number in self.plan.orders or self._reaches(story):
                await self._revise(story)
        self._position = self._past.version

    async def _next(self) -> int | None:
        while self._ordered and self._ordered[-1] <= self._position:
            self._ordered.pop()
        filed = await self._past.next_filed(self._watched(), self._position)
        return min(filter(None, (filed, *self._ordered[-1:])), default=None)

    def _watched(self) -> set[str]:
        sides = (side for parted in self.parted.values() for side in parted)
        ticking = any(
            isinstance(side, Combatant) and not side.retired and self._ruleset.ticks(side)
            for side in sides
        )
        return {*self.parted, ROSTER} if ticking else {*self.parted}

    def _reaches(self, story: Story) -> bool:
        reads = (key for step in story.current.steps for key in step.context.reads)
        return story.kind in ("game", "reveal") and not self._watched().isdisjoint(reads)

    async def _revise(self, story: Story) -> None:
        number, was = story.action.number, story.current
        order = self.plan.orders.get(number) or Order()
        pin = self.plan.later == "keep" and story.kind == "game" and not order.target
        pin = pin and any(step.status == "standing" for step in was.steps)
        holds = tuple(sorted({*was.holds} - order.release | order.restore))

        found: Values = {key: parted.new for key, parted in self.parted.items()}
        await self._load(found, (key for step in was.steps for key in step.context.reads), number)
        written: Values = {}
        steps = [
            await self._play(story, intent, found, written)
            for intent in intents(story, holds, order, pin=pin)
        ]

        cause: Cause = "pinned" if pin else "replayed"
        if order.undo or order.amend:
            cause = "undone" if order.undo else "amended"
        if cause != "replayed":
            holds += (PENDING,)
        if (holds, tuple(steps)) != (was.holds, was.steps):
            status = status_of(story.action.step, steps)
            revision = Revision(PENDING, status, cause, holds, tuple(steps))
            self.revised.append(Revised(story, revision))
        self._advance(number, found, was.changes, written)

    def _advance(self, number: int, found: Values, old: Iterable[Change], new: Values) -> None:
        """Moves both sides past an action, and lets go of each key on which they now agree."""
        before = {**found, **{key: parted.old for key, parted in self.parted.items()}}
        after: Values = {}
        for change in old:
            entity = after.get(change.subject, before[change.subject])
            after[change.subject] = self._games.vocabulary.evolve(entity, change)
        for key in {**after, **new}:
            parted = Parted(after.get(key, before[key]), new.get(key, found[key]))
            block = number // BLOCK
            self.snapshots[key, block] = parted.new
            if parted.old != parted.new:
                if key not in self.parted:
                    self.outdated.setdefault(key, []).append((block, PENDING))
                self.parted[key] = parted
            elif self.parted.pop(key, None):
                self.outdated[key][-1] = (self.outdated[key][-1][0], block)

    async def _load(self, found: Values, keys: Iterable[str], number: int) -> None:
        missing = {key for key in keys if key not in found}
        loaded: Mapping[str, Entity | None] = {}
        if ROSTER in missing:
            loaded = {**await self._past.in_play(number), ROSTER: None}
        loaded = {**loaded, **await self._past.values(missing - loaded.keys(), number)}
        found.update({key: entity for key, entity in loaded.items() if key not in found})

    async def _play(self, story: Story, intent: Intent, found: Values, written: Values) -> Step:
        if intent.undone:
            context = replace(intent.context, reads=[])
            return Step(intent.command, context, (), "undone", intent.nonce, intent.inserted)
        command = _play_decoder(self._games).decode(msgspec.json.encode(intent.command))
        while True:
            table = self._table(story, intent, command, State({**found, **written}, partial=True))
            try:
                if intent.pinned_to is None:
                    decide(table)
                else:
                    keep(table, intent.pinned_to.context, intent.pinned_to.events)
            except NotLoaded as missing:
                await self._load(found, [missing.key], story.action.number)
            except Refusal as refusal:
                if intent.field is not None:
                    raise refusal.within(intent.field) from None
                return _impossible(story.action.step, intent, table, refusal)
            else:
                written.update(table.changed)
                table.context.scene = story.action.step.context.scene
                _keep_veils(intent, table.context)
                events = tuple(table.events)
                return Step(
                    intent.command, table.context, events, "standing", intent.nonce, intent.inserted
                )

    def _table(self, story: Story, intent: Intent, command: Play, state: State) -> Table:
        # Faces that this correction types in afresh are checked like any others.
        known = story.current.steps[-1].command.get("dice", {}) if intent.inserted is None else {}
        inherited = [
            purpose
            for purpose, faces in command.dice.items()
            if intent.field is None or known.get(purpose) == faces
        ]
        return Table(
            self._ruleset,
            self._games.vocabulary,
            state,
            story.action.number,
            command,
            Cup(story.action.seeds, intent.nonce, command.dice, inherited, replaying=True),
            seeds_used=seeds_used(story, intent.inserted),
        )


@functools.cache
def _play_decoder(games: Games) -> msgspec.json.Decoder[Play]:
    """`msgspec.convert` would work out the union of all commands anew for each."""
    return msgspec.json.Decoder(games.any_play)


def _keep_veils(intent: Intent, context: Context) -> None:
    """Typed dice can name a hidden combatant who now never arrived. They stay a secret."""
    for key in rolled_for(intent.command.get("dice", ())):
        if key in intent.context.veils and key not in context.names:
            context.names[key] = intent.context.names.get(key, key)
            context.veils[key] = intent.context.veils[key]


def _impossible(original: Step, intent: Intent, table: Table, refusal: Refusal) -> Step:
    """It keeps what it read, so it is tried again whenever any of that changes."""
    context = replace(intent.context, reads=table.context.reads)
    if context.kind == "reveal":
        return Step(intent.command, context, (), "standing", intent.nonce)
    as_played = intent.inserted is None and intent.command == original.command
    if as_played and any(
        isinstance(event, CameToNothing) and event.working == refusal.detail
        for event in original.events
    ):
        # It was refused too late at the time, for the same reason, so there is nothing to void.
        return Step(intent.command, context, original.events, "standing", intent.nonce)
    return Step(
        intent.command, context, (), "voided", intent.nonce, intent.inserted, refusal.detail
    )
