"""Events of play that every game shares."""

from typing import ClassVar, Literal

from projections.encounter import Fighter
from projections.entity import Condition, Veil
from projections.events.base import Change, Event, Names, Rewrite, Shift

Audience = Literal["table", "author", "gm"]


def count(amount: int, noun: str) -> str:
    return f"{amount} {noun}" if amount == 1 else f"{amount} {noun}s"


def spoken(identifier: str) -> str:
    return identifier.replace("_", " ").replace("-", " ").replace(".", " ")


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
        state = {"active": "back in the fight", "coma": "in a coma"}.get(self.after, self.after)
        return f"{names[self.subject]} is {state}"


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
    def phrase(self, names: Names) -> str:
        return f"{names[self.subject]} joins the campaign"

    def glimpse(self, names: Names) -> str:
        return self.phrase(names)


class SheetEdited(Rewrite, frozen=True, kw_only=True, tag="sheet_edited"):
    def phrase(self, names: Names) -> str:
        return f"{names[self.subject]}'s {spoken(self.field)} {becomes(self)}"


class GearChanged(Rewrite, frozen=True, kw_only=True, tag="gear_changed"):
    def phrase(self, names: Names) -> str:
        return f"{names[self.subject]} changes {spoken(self.field)}"


class Adjusted(Rewrite, frozen=True, kw_only=True, tag="adjusted"):
    reason: str

    def phrase(self, names: Names) -> str:
        return f"by the GM's word {names[self.subject]}'s {spoken(self.field)} {becomes(self)}"


def becomes(change: Change) -> str:
    if isinstance(change.after, bool):
        return "is set" if change.after else "is cleared"
    if isinstance(change.before, int | str) and isinstance(change.after, int | str):
        return f"goes from {change.before} to {change.after}"
    return "changes"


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
        return "the clock advances " + " ".join(count(n, unit) for n, unit in spans if n)


class HouseRuleChanged(Rewrite, frozen=True, kw_only=True, tag="house_rule_changed"):
    rule: str

    def phrase(self, names: Names) -> str:
        change = "returns to its default" if self.after is None else "is replaced"
        return f"the house rule “{spoken(self.rule)}” {change}"


class CatalogueChanged(Rewrite, frozen=True, kw_only=True, tag="catalogue_changed"):
    name: str

    def phrase(self, names: Names) -> str:
        change = "loses" if self.after is None else "gains"
        return f"the campaign's catalogue {change} {self.name}"


class EncounterStarted(Rewrite, frozen=True, kw_only=True, tag="encounter_started"):
    name: str

    def phrase(self, names: Names) -> str:
        return f"the encounter “{self.name}” begins"


class EncounterEnded(Rewrite, frozen=True, kw_only=True, tag="encounter_ended"):
    name: str

    def phrase(self, names: Names) -> str:
        return f"the encounter “{self.name}” ends"


class FighterChange(Change, frozen=True, kw_only=True):
    combatant: str
    before: Fighter | None
    after: Fighter | None

    def glimpse(self, names: Names) -> str | None:
        return self.phrase(names)


class FighterJoined(FighterChange, frozen=True, kw_only=True, tag="fighter_joined"):
    def phrase(self, names: Names) -> str:
        return f"{names[self.combatant]} joins the fight"


class FighterLeft(FighterChange, frozen=True, kw_only=True, tag="fighter_left"):
    def phrase(self, names: Names) -> str:
        return f"{names[self.combatant]} leaves the fight"


class InitiativeSet(FighterChange, frozen=True, kw_only=True, tag="initiative_set"):
    pass


class RoundBegan(Shift, frozen=True, kw_only=True, tag="round_began"):
    def phrase(self, names: Names) -> str:
        return f"round {self.after} begins"


class TurnChange(Change, frozen=True, kw_only=True):
    """A turn ends and the next begins in two events, so that neither names both fighters."""

    combatant: str
    before: str | None
    after: str | None

    def glimpse(self, names: Names) -> str | None:
        return self.phrase(names)


class TurnEnded(TurnChange, frozen=True, kw_only=True, tag="turn_ended"):
    def phrase(self, names: Names) -> str:
        return f"{names[self.combatant]}'s turn ends"


class TurnBegan(TurnChange, frozen=True, kw_only=True, tag="turn_began"):
    def phrase(self, names: Names) -> str:
        return f"it is {names[self.combatant]}'s turn"
