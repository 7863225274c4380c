"""A naive model of corrections: no index, no snapshot, every standing command from nothing.

It shares the rules with the server, and nothing of its history, store or fold.
"""

import json
from dataclasses import dataclass, field

import msgspec

from projections.campaign import SETTINGS, Settings
from projections.context import AUDIENCES
from projections.state import State
from service.dice.cup import Cup
from service.errors import Refusal
from service.rules.decide import decide
from service.rules.registry import GAMES
from service.rules.table import Table


@dataclass
class Correction:
    targets: list[int]
    undoes: bool
    command: dict | None = None
    insert: list[tuple[dict, str]] = field(default_factory=list)


class Model:
    def __init__(self, gm, ruleset):
        self.gm, self.ruleset = gm, GAMES.rulesets[ruleset]
        self.played, self.seeds, self.corrections = {}, {}, {}

    def play(self, action):
        number = action["number"]
        self.played[number] = action["command"]
        heads = self.gm.server.sql(
            "SELECT ARRAY[table_head, author_head, gm_head] FROM actions "
            f"WHERE campaign = '{self.gm.campaign}' AND number = {number}"
        )
        seeds = [bytes.fromhex(json.loads(head)["seed"]) for head in heads]
        self.seeds[number] = dict(zip(AUDIENCES, seeds, strict=True))

    def correct(self, action):
        sent = action["command"]
        if sent["type"] == "undo":
            made = Correction(sent.get("actions") or [sent["action"]], undoes=True)
        else:
            target = sent["action"]
            *inserted, (current, nonce) = self._commands(target)
            made = Correction([target], undoes=False)
            if command := sent.get("command"):
                dice = {**current.get("dice", {}), **command.get("dice", {})}
                made.command = {**command, "dice": dice}
            made.insert = [
                (command, f"{nonce}+{len(inserted) + place}")
                for place, command in enumerate(sent.get("insert", ()), 1)
            ]
        self.corrections[action["number"]] = made

    def stands(self, number):
        return not any(
            made.undoes and number in made.targets and self.stands(by)
            for by, made in self.corrections.items()
        )

    def replay(self, upto=None):
        """The state after an action as now ruled, and the actions that cannot be played."""
        state, voided = State({SETTINGS: Settings("Model", self.ruleset.name)}), set()
        for number in self.played:
            if upto is not None and number > upto:
                break
            *inserted, own = self._commands(number)
            for step in (*inserted, own) if self.stands(number) else inserted:
                command = msgspec.convert(step[0], GAMES.any_play)
                cup = Cup(self.seeds[number], step[1], command.dice, command.dice, replaying=True)
                table = Table(self.ruleset, GAMES.vocabulary, state, number, command, cup)
                try:
                    decide(table)
                except Refusal:
                    if step is own:
                        voided.add(number)
                else:
                    state = state.including(table.changed)
        return state, voided

    def _commands(self, number):
        own, inserted = self.played[number], []
        nonce = own.get("nonce", "")
        for by, made in self.corrections.items():
            if not made.undoes and made.targets == [number] and self.stands(by):
                own = made.command or own
                inserted += made.insert
        return [*inserted, (own, nonce)]
