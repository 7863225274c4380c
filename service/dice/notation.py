"""Reads dice notation. Whatever it does not understand is refused, never skipped.

sum    = [sign] term {sign term}
term   = (number | dice | "(" sum ")") {"[" label "]"}
dice   = [number] "d" [(number | "%") ["!"] [keep] [target]]
keep   = ("kh" | "kl" | "k") [number]
target = (">=" | "<=" | ">" | "<" | "=") number
"""

from functools import lru_cache

from service.dice.expression import (
    MOST_DICE,
    Brackets,
    Dice,
    Draw,
    EffectDice,
    EffectDie,
    Expression,
    Keep,
    Number,
    Outcome,
    Part,
    Sum,
    Target,
    Term,
)
from service.dice.scanner import Scanner, refusal_at
from service.errors import Invalid

__all__ = ["MOST_DICE", "MOST_SIDES", "Draw", "EffectDie", "Expression", "Outcome", "parse"]

MOST_SIDES = 1_000
MOST_CHARACTERS = 500
MOST_NESTING = 10
LARGEST_NUMBER = 1_000_000

_DIGITS = "[0-9]+"
_COMPARISON = "[<>] *=|[<>=≥≤]"
# A "d" that starts a word, as in "2 damage", is not a die.
_D = "d(?![a-z])"

_HINTS = {
    r"\)": "this bracket closes nothing",
    r"\]": "this square bracket closes no label",
    r"[*/×÷·]|x *[0-9(]": "dice can be added and subtracted, but not multiplied or divided",
    r"[.,][0-9]": "only whole numbers can be used, written without separators",
    rf"[0-9(]|{_D}": "a + or - is missing before this",
    r"d[lh](?![a-z])": "say which dice to keep, not which to drop, as in 4d6kh3",
    rf"!|k[hl]?(?![a-z])|{_COMPARISON}": (
        "!, kh, kl and a target such as >=5 go straight after dice with sides, "
        "once each, as in 6d6!kh4>=5"
    ),
    r"\w|#": "this is not dice notation; put words in square brackets, as in 2d6 [fire]",
}


@lru_cache(maxsize=1024)
def parse(text: str, *, effect_die: EffectDie | None = None) -> Expression:
    """With an `effect_die`, dice without sides (`3d`) are effect dice."""
    too_long = f"a roll may be at most {MOST_CHARACTERS} characters long"
    if len(text) > MOST_CHARACTERS:
        raise refusal_at(text, MOST_CHARACTERS, too_long)
    expression = _Parser(text, effect_die).expression()
    # The text as understood is stored and read again, so it has to fit too.
    if len(expression.text) > MOST_CHARACTERS:
        raise refusal_at(text, len(text), f"{too_long}, counting a space either side of each sign")
    return expression


class _Parser(Scanner):
    def __init__(self, text: str, effect_die: EffectDie | None) -> None:
        super().__init__(text)
        self.effect_die = effect_die
        self.dice = 0
        self.dice_terms = 0
        self.explodes = False

    def expression(self) -> Expression:
        if not self.ahead:
            raise Invalid("There is nothing to roll. Write dice such as 1d20 + 4.", position=1)
        whole = self.sum(depth=0)
        if self.ahead:
            raise self.left_over()
        draws_once = self.dice_terms <= 1 and not self.explodes
        return Expression(str(whole), self.dice, self.explodes, draws_once, whole)

    def sum(self, depth: int) -> Sum:
        terms: list[Term] = []
        # "+ -1" is what a character sheet makes of a negative modifier.
        while (sign := self.take(r"\+ *-|[+-]")) or not terms:
            terms.append(Term("-" in sign, self.part(depth), self.labels()))
        return Sum(tuple(terms))

    def part(self, depth: int) -> Part:
        start = self.place
        if self.take(r"\("):
            return self.brackets(start, depth + 1)
        digits = self.take(_DIGITS)
        if self.take(_D):
            return self.some_dice(start, int(digits or 1))
        if digits:
            return Number(self.bounded(digits, start))
        if self.ahead == "[":
            raise self.refusal("a label goes after its dice or number, as in 2d6 [fire]")
        if self.sees("[a-z]"):
            raise self.left_over()
        raise self.refusal("dice or a number should come here, such as 1d20 or 4")

    def brackets(self, start: int, depth: int) -> Brackets:
        if depth > MOST_NESTING:
            raise self.refusal(f"brackets may be at most {MOST_NESTING} deep", start)
        inside = self.sum(depth)
        if not self.ahead:
            raise self.refusal("this bracket is never closed", start)
        if not self.take(r"\)"):
            raise self.left_over()
        return Brackets(inside)

    def some_dice(self, start: int, count: int) -> Dice | EffectDice:
        if count == 0:
            raise self.refusal("roll at least one die", start)
        self.dice += count
        self.dice_terms += 1
        if self.dice > MOST_DICE:
            raise self.refusal(f"a roll may have at most {MOST_DICE:,} dice", start)
        sides_place = self.place
        if written := self.take(f"{_DIGITS}|%"):
            sides = 100 if written == "%" else int(written)
            if not 1 <= sides <= MOST_SIDES:
                raise self.refusal(f"a die has from 1 to {MOST_SIDES:,} sides", sides_place)
            return self.modified(count, sides)
        if self.effect_die is None:
            raise self.refusal(
                f"say how many sides the dice have, as in {count}d6; "
                "dice without sides are effect dice, which only Fading Suns uses",
                start,
            )
        return EffectDice(count, self.effect_die)

    def modified(self, count: int, sides: int) -> Dice:
        explodes = self.explosion(sides)
        keep_place = self.place
        keep = self.keep()
        explodes = explodes or self.explosion(sides)
        if keep and not (1 <= keep.count <= (MOST_DICE if explodes else count)):
            cause = f"{keep.count} of {count} dice cannot be kept"
            raise self.refusal(cause if keep.count else "keep at least one die", keep_place)
        return Dice(count, sides, explodes, keep, self.target())

    def explosion(self, sides: int) -> bool:
        start = self.place
        if not self.take("!"):
            return False
        if sides == 1:
            raise self.refusal("a one-sided die would explode for ever", start)
        self.explodes = True
        return True

    def keep(self) -> Keep | None:
        which = self.take("k[hl]?(?![a-z])")
        if not which:
            return None
        start = self.place
        return Keep(self.bounded(self.take(_DIGITS) or "1", start), highest=which != "kl")

    def target(self) -> Target | None:
        written = self.take(_COMPARISON).replace(" ", "")
        if not written:
            return None
        start = self.place
        digits = self.take(_DIGITS)
        if not digits:
            raise self.refusal("the number that makes a success should come here, as in 5d10>=7")
        return Target({"≥": ">=", "≤": "<="}.get(written, written), self.bounded(digits, start))

    def labels(self) -> tuple[str, ...]:
        labels = []
        while self.ahead == "[":
            end = self.end_of_label()
            labels.append(self.typed[self.place + 1 : end])
            self.move_to(end + 1)
        return tuple(labels)

    def end_of_label(self) -> int:
        depth = 0
        for place in range(self.place, len(self.plain)):
            depth += {"[": 1, "]": -1}.get(self.plain[place], 0)
            if depth == 0:
                return place
        raise self.refusal("this label is never closed with ]")

    def bounded(self, digits: str, start: int) -> int:
        if int(digits) > LARGEST_NUMBER:
            raise self.refusal(f"a number may be at most {LARGEST_NUMBER:,}", start)
        return int(digits)

    def left_over(self) -> Invalid:
        hints = (hint for pattern, hint in _HINTS.items() if self.sees(pattern))
        return self.refusal(next(hints, "this is not dice notation"))
