"""An action in one plain sentence."""

from collections.abc import Collection, Iterable, Iterator
from itertools import groupby

from projections.events.common.encounters import JOINS
from projections.events.wording import listed

_MOST_CLAUSES = 12
_MOST_JOINERS = 8


def sentence(clauses: Iterable[str | None], names: Collection[str] = ()) -> str:
    said = [clause for clause, _ in groupby(_joining_together(filter(None, clauses)))]
    if not said:
        return "Nothing changes."
    if len(said) > _MOST_CLAUSES:
        # The end of an action (who fell, whose turn it is) matters as much as its start.
        left_out = len(said) - _MOST_CLAUSES + 1
        said[_MOST_CLAUSES - 4 : -3] = [f"{left_out} more things happen"]
    first, *rest = said
    if not first.startswith(tuple(names)):
        first = first[0].upper() + first[1:]
    if rest and all(_opening(clause) == _opening(said[0]) for clause in rest):
        # “Lynx regains this and Lynx regains that”: neither follows from the other.
        return f"{', '.join([first, *rest[:-1]])} and {rest[-1]}."
    if len(rest) > 1:
        rest[-2:] = [f"{rest[-2]}{',' if len(rest) > 2 else ''} and {rest[-1]}"]
    return f"{first}: {', '.join(rest)}." if rest else f"{first}."


def _joining_together(clauses: Iterable[str]) -> Iterator[str]:
    """Each fighter has an event of its own, so that the filter can leave out a hidden one."""
    for joining, run in groupby(clauses, lambda clause: clause.endswith(JOINS)):
        said = [*run]
        if not joining or len(said) == 1:
            yield from said
            continue
        names = [clause.removesuffix(JOINS) for clause in said]
        if len(names) > _MOST_JOINERS:
            names[_MOST_JOINERS - 1 :] = [f"{len(names) - _MOST_JOINERS + 1} others"]
        yield f"{listed(names)} join the fight"


def _opening(clause: str) -> list[str]:
    words = clause.split()
    return words[:1] if words[0].endswith("'s") else words[:2]
