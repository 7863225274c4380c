"""Events of play that every game shares."""

from typing import ClassVar, Literal, Self

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from projections import fields
from projections.encounter import Encounter, Fighter
from projections.entity import Condition, Entity, Veil
from projections.events import wording
from projections.events.base import Change, Event, Names, Rewrite, Shift
from projections.events.wording import count as count
from projections.events.wording import spoken as spoken

Audience = Literal["table", "author", "gm"]

UNNAMED_ENCOUNTER = "Encounter"


def _state(condition: str) -> str:
    return {"active": "back in the fight", "coma": "in a coma"}.get(condition, condition)


def _title(encounter: str) -> str:
    return "the encounter" if encounter == UNNAMED_ENCOUNTER else f"the encounter “{encounter}”"


class DiceRolled(Event, frozen=True, kw_only=True, tag="dice_rolled"):
    purpose: str
    sides: int
    faces: tuple[int, ...]
    source: Literal["table", "server", "mixed"]
    # Where the source is mixed: which of `faces` were typed in, counting from 0.
    typed: tuple[int, ...] = ()
    # The part whose seed gave the server's faces, and the first face's index in its purpose.
    seed: Audience
    index: int
    combatant: str | None = None
    # Only where it is not the command's own: for a command that an amend inserted.
    nonce: str | UnsetType = UNSET

    def from_table(self, position: int) -> bool:
        return self.source == "table" or position in self.typed


class ExpressionRolled(Event, frozen=True, kw_only=True, tag="expression_rolled"):
    expression: str
    total: int
    combatant: str | None = None

    def phrase(self, names: Names) -> str:
        if self.combatant is None:
            return f"a roll of {self.expression} gives {self.total}"
        return f"{names[self.combatant]} rolls {self.expression} for {self.total}"


class Blow(Event, frozen=True, kw_only=True):
    attacker: str
    target: str
    weapon: str

    verb: ClassVar[str]

    def phrase(self, names: Names) -> str:
        return f"{self.glimpse(names)} with the {self.weapon}"

    def glimpse(self, names: Names) -> str:
        return f"{names[self.attacker]} {self.verb} {names[self.target]}"


class Hit(Blow, frozen=True, kw_only=True):
    """Each game adds its own numbers, under its own type name."""

    verb: ClassVar[str] = "hits"


class Miss(Blow, frozen=True, kw_only=True):
    verb: ClassVar[str] = "misses"


class ConditionChanged(Change, frozen=True, kw_only=True, tag="condition_changed"):
    before: Condition
    after: Condition

    settled: ClassVar[bool] = True

    def phrase(self, names: Names) -> str:
        return f"{names[self.subject]} is {_state(self.after)}"


class Overridden(Event, frozen=True, kw_only=True, tag="overridden"):
    refusal: str
    reason: str = ""

    def phrase(self, names: Names) -> str:
        return "the GM overrides a rule"


class CameToNothing(Event, frozen=True, kw_only=True, tag="came_to_nothing"):
    """A rule said no when it was too late to refuse. The dice stand and nothing changes."""

    def phrase(self, names: Names) -> str:
        return "it comes to nothing"


class Advised(Event, frozen=True, kw_only=True, tag="advised"):
    """A warning that refuses nothing."""

    advice: str


class CombatantAdded(Rewrite, frozen=True, kw_only=True, tag="combatant_added"):
    # For one of several that arrive together: “Guard 1 to Guard 5”.
    group: str = ""

    def phrase(self, names: Names) -> str:
        if self.group:
            return f"{self.group} join the campaign"
        return f"{names[self.subject]} joins the campaign"

    def glimpse(self, names: Names) -> str:
        return self.phrase(names)


class SheetEdited(Rewrite, frozen=True, kw_only=True, tag="sheet_edited"):
    def phrase(self, names: Names) -> str | None:
        # What is left in a pool follows its size, which has a clause of its own.
        if self.field.endswith(".current"):
            return None
        return wording.change_in_words(names, self.subject, self.field, self.before, self.after)

    def onto(self, entity: Entity | None) -> Self | None:
        """An edit leaves damage as it is, so a number that damage lowers moves by as much."""
        now = fields.as_json(fields.read(entity, self.field))
        if entity is None or type(now) is not int or fields.bounds(entity, self.field)[1] is None:
            return replace(self, before=now)
        after = fields.clamp(entity, self.field, now + self.after - self.before)
        return replace(self, before=now, after=after)


class GearChanged(Rewrite, frozen=True, kw_only=True, tag="gear_changed"):
    def phrase(self, names: Names) -> str:
        name = names[self.subject]
        if not self.after:
            return f"{name} now has no {spoken(self.field)}"
        gear = self.after if isinstance(self.after, list) else [self.after]
        return f"{name} now has {wording.listed(['the ' + item['name'] for item in gear])}"


class Adjusted(Rewrite, frozen=True, kw_only=True, tag="adjusted"):
    reason: str

    def phrase(self, names: Names) -> str:
        name, what = names[self.subject], wording.field_in_words(self.field)
        if self.field == "condition":
            return f"the GM rules that {name} is {_state(self.after)}"
        if isinstance(self.after, bool):
            return f"the GM turns “{what}” {'on' if self.after else 'off'} for {name}"
        if isinstance(self.before, int):
            return f"the GM changes {name}'s {what} from {self.before} to {self.after}"
        now = wording.value_in_words(names, self.after)
        return f"the GM changes {name}'s {what}{f' to {now}' if now else ''}"

    def onto(self, entity: Entity | None) -> Self | None:
        before, after = fields.as_json(fields.read(entity, self.field)), self.after
        if entity is not None and type(after) is int:
            after = fields.clamp(entity, self.field, after)
        return replace(self, before=before, after=after)


class PoolTrimmed(Shift, frozen=True, kw_only=True, tag="pool_trimmed"):
    """A pool has shrunk below what was left in it."""

    settled: ClassVar[bool] = True


class OwnerChanged(Change, frozen=True, kw_only=True, tag="owner_changed"):
    before: str | None
    after: str | None

    def phrase(self, names: Names) -> str:
        return f"{names[self.subject]} {'changes hands' if self.after else 'returns to the GMs'}"

    def glimpse(self, names: Names) -> str:
        return self.phrase(names)


class RetirementChanged(Change, frozen=True, kw_only=True, tag="retirement_changed"):
    before: bool
    after: bool

    def phrase(self, names: Names) -> str:
        return f"{names[self.subject]} {'retires' if self.after else 'returns to play'}"

    def glimpse(self, names: Names) -> str:
        return self.phrase(names)


class VisibilityChanged(Change, frozen=True, kw_only=True, tag="visibility_changed"):
    before: Veil
    after: Veil

    def phrase(self, names: Names) -> str:
        state = "in plain view" if self.after == "open" else self.after
        return f"{names[self.subject]} is now {state}"

    def glimpse(self, names: Names) -> str:
        return self.phrase(names)


class TimeAdvanced(Shift, frozen=True, kw_only=True, tag="time_advanced"):
    def phrase(self, names: Names) -> str:
        hours, minutes = divmod(self.change, 60)
        days, hours = divmod(hours, 24)
        spans = ((days, "day"), (hours, "hour"), (minutes, "minute"))
        return "the clock advances " + wording.listed([count(n, unit) for n, unit in spans if n])


class HouseRuleChanged(Rewrite, frozen=True, kw_only=True, tag="house_rule_changed"):
    rule: str

    def phrase(self, names: Names) -> str:
        if self.after is None:
            change = "returns to its default"
        elif isinstance(self.after, bool):
            change = f"is turned {'on' if self.after else 'off'}"
        else:
            change = "is replaced" if isinstance(self.after, list) else f"is now {self.after}"
        return f"the house rule “{spoken(self.rule)}” {change}"


class CatalogueChanged(Rewrite, frozen=True, kw_only=True, tag="catalogue_changed"):
    name: str

    def phrase(self, names: Names) -> str:
        change = "loses" if self.after is None else "gains"
        return f"the campaign's catalogue {change} {self.name}"


class EncounterStarted(Rewrite, frozen=True, kw_only=True, tag="encounter_started"):
    name: str

    def phrase(self, names: Names) -> str:
        return f"{_title(self.name)} begins"


class EncounterEnded(Rewrite, frozen=True, kw_only=True, tag="encounter_ended"):
    name: str

    def phrase(self, names: Names) -> str:
        return f"{_title(self.name)} ends"


class FighterChange(Change, frozen=True, kw_only=True):
    combatant: str
    before: Fighter | None
    after: Fighter | None

    def glimpse(self, names: Names) -> str | None:
        return self.phrase(names)

    def onto(self, entity: Entity | None) -> Self | None:
        """Only a fighter who is out of the fight can join, and only one in it can do more."""
        if not isinstance(entity, Encounter) or entity.id is None:
            return None
        before = entity.fighters.get(self.combatant)
        return replace(self, before=before) if (before is None) == (self.before is None) else None


class FighterJoined(FighterChange, frozen=True, kw_only=True, tag="fighter_joined"):
    def phrase(self, names: Names) -> str:
        return f"{names[self.combatant]} joins the fight"


class FighterLeft(FighterChange, frozen=True, kw_only=True, tag="fighter_left"):
    # The whole encounter is ending, which says it all.
    closing: bool = False

    def phrase(self, names: Names) -> str | None:
        return None if self.closing else f"{names[self.combatant]} leaves the fight"


class InitiativeSet(FighterChange, frozen=True, kw_only=True, tag="initiative_set"):
    pass


class RoundBegan(Shift, frozen=True, kw_only=True, tag="round_began"):
    def phrase(self, names: Names) -> str:
        return f"round {self.after} begins"

    def onto(self, entity: Entity | None) -> Self | None:
        running = isinstance(entity, Encounter) and entity.id is not None
        return super().onto(entity) if running else None


class TurnChange(Change, frozen=True, kw_only=True):
    """A turn ends and the next begins in two events, so that neither names both fighters."""

    combatant: str
    before: str | None
    after: str | None

    def glimpse(self, names: Names) -> str | None:
        return self.phrase(names)

    def onto(self, entity: Entity | None) -> Self | None:
        fighting = isinstance(entity, Encounter) and self.combatant in entity.fighters
        return super().onto(entity) if fighting else None


class TurnEnded(TurnChange, frozen=True, kw_only=True, tag="turn_ended"):
    closing: bool = False

    def phrase(self, names: Names) -> str | None:
        return None if self.closing else f"{names[self.combatant]}'s turn ends"


class TurnBegan(TurnChange, frozen=True, kw_only=True, tag="turn_began"):
    def phrase(self, names: Names) -> str:
        return f"it is {names[self.combatant]}'s turn"
