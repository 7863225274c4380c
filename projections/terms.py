"""What an action is filed under, for replays and for searches.

The index may list too much and never too little: whoever uses it checks the action itself.
"""

import re
import unicodedata

from projections.action import Revision, Step
from projections.vocabulary import type_of

NOTED = "text:"
# Scripts that are written without spaces are filed a character at a time.
_UNSPACED = "\u0e00-\u0eff\u2e80-\u9fff\uf900-\ufaff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_STEM = 3


def words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text.casefold())
    return _WORD.findall("".join(c for c in plain if not unicodedata.combining(c)))


def text_terms(text: str) -> set[str]:
    """Words are filed by their first letters, so that “drag” finds “dragons”."""
    stems = {w[:_STEM] for w in words(text) if len(w) >= _STEM or not w.isascii()}
    return {NOTED, *(NOTED + stem for stem in stems)}


def text_of(step: Step) -> str:
    said = (step.command.get(field) for field in ("note", "reason", "text"))
    return " ".join(text for text in said if isinstance(text, str))


def step_terms(step: Step) -> set[str]:
    context = step.context
    terms = {*context.reads, *context.names}
    terms.update(f"event:{type_of(event)}" for event in step.events if not event.revises)
    if context.scene:
        encounter, round_number = context.scene
        terms.update((f"encounter:{encounter}", f"round:{round_number}"))
    if context.concerns:
        terms.add(f"concerns:{context.concerns[0]}")
    if text := text_of(step):
        terms |= text_terms(text)
    return terms


def action_terms(author: str, step: Step) -> list[str]:
    return [f"by:{author}", *step_terms(step)]


def revision_terms(revision: Revision) -> set[str]:
    return {f"status:{revision.status}"}.union(*(step_terms(step) for step in revision.steps))
