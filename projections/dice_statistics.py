"""Counts of faces, and whether a fair die would be likely to give them."""

from collections.abc import Sequence
from math import erfc, exp, fsum, lgamma, log, sqrt
from typing import Literal, NamedTuple

Verdict = Literal["too_few", "ordinary", "unusual", "suspect"]

# The chi-squared test is trusted once each face is expected this often.
EXPECTED_EACH = 5
_UNUSUAL_BELOW = 0.01
# For the whole report: it is shared among however many dice were tested.
_SUSPECT_BELOW = 0.001


class Fit(NamedTuple):
    chi_squared: float
    p_value: float


def rolls_needed(sides: int) -> int:
    # With few sides the counts move in steps too coarse for five apiece.
    return max(EXPECTED_EACH * sides, 30)


def fit(counts: Sequence[int]) -> Fit | None:
    """Pearson's test against a fair die. None when there are too few rolls to tell."""
    sides, rolls = len(counts), sum(counts)
    if rolls < rolls_needed(sides):
        return None
    chi_squared = (sides * sum(count * count for count in counts) - rolls * rolls) / rolls
    return Fit(chi_squared, chance_of_at_least(chi_squared, sides - 1))


def chance_of_at_least(chi_squared: float, freedom: int) -> float:
    """The distribution's upper tail, which for whole degrees of freedom is a finite sum."""
    if (half := chi_squared / 2) <= 0:
        return 1.0
    powers = (twice / 2 for twice in range(freedom - 2, -1, -2))
    terms = [exp(power * log(half) - half - lgamma(power + 1)) for power in powers]
    return min(1.0, fsum(terms) + (erfc(sqrt(half)) if freedom % 2 else 0.0))


def judge(counts: Sequence[int], tests: int) -> tuple[Verdict, str]:
    """`tests` is how many dice are judged together: among many, one is bound to look odd."""
    sides, rolls = len(counts), sum(counts)
    if (found := fit(counts)) is None:
        needed = rolls_needed(sides)
        return (
            "too_few",
            f"Too few rolls to tell: {rolls:,} of the {needed:,} that a d{sides} needs.",
        )
    how_often = f"A fair d{sides} gives counts at least this uneven {_how_often(found.p_value)}."
    if found.p_value * tests < _SUSPECT_BELOW:
        return "suspect", f"Hard to put down to luck. {how_often}"
    if found.p_value < _UNUSUAL_BELOW:
        return "unusual", f"Unusual, but it can be luck. {how_often}"
    return "ordinary", f"Nothing unusual. {how_often}"


def caution(tests: int) -> str:
    limits = (
        "The test looks only at how often each face came up. "
        "It cannot prove a die fair, and it misses a slight bias until there are many rolls."
    )
    if tests < 2:
        return limits
    any_odd = _how_often(1 - (1 - _UNUSUAL_BELOW) ** tests)
    return (
        f"{tests:,} sets of rolls are tested at once. Even if every die is fair, "
        f"at least one set looks unusual {any_odd}. {limits}"
    )


def _how_often(chance: float) -> str:
    if chance >= 0.995:
        return "nearly every time"
    if chance >= 0.015:
        return f"about {chance:.0%} of the time"
    if chance >= 1e-6:
        return f"about once in {float(f'{1 / chance:.2g}'):,.0f} times"
    return "less than once in a million times"
