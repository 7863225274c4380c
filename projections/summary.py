"""An action in one plain sentence."""

from collections.abc import Collection, Iterable

_MOST_CLAUSES = 12


def sentence(clauses: Iterable[str | None], names: Collection[str] = ()) -> str:
    said = [*dict.fromkeys(clause for clause in clauses if clause)]
    if not said:
        return "Nothing changes."
    if len(said) > _MOST_CLAUSES:
        # The end of an action (who fell, whose turn it is) matters as much as its start.
        left_out = len(said) - _MOST_CLAUSES + 1
        said[_MOST_CLAUSES - 4 : -3] = [f"{left_out} more things happen"]
    first, *rest = said
    if not first.startswith(tuple(names)):
        first = first[0].upper() + first[1:]
        # “The GM sets this and the GM sets that”: neither follows from the other.
        if rest and all(clause.split()[:2] == said[0].split()[:2] for clause in rest):
            return f"{', '.join([first, *rest[:-1]])} and {rest[-1]}."
    if len(rest) > 1:
        rest[-2:] = [f"{rest[-2]}{',' if len(rest) > 2 else ''} and {rest[-1]}"]
    return f"{first}: {', '.join(rest)}." if rest else f"{first}."
