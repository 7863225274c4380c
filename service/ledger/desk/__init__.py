"""Commands that are about the campaign rather than the game. No correction can target them."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from projections.action import Step
from service.ledger.desk import disputes, marks
from service.ledger.ledger import Ledger
from service.ledger.writer import Writer
from service.rules.command import Command

COMMANDS: Mapping[type[Command], Callable[[Ledger, Writer, Any], Awaitable[Step]]] = {
    marks.Configure: marks.configure,
    marks.Reveal: marks.reveal,
    marks.SetBookmark: marks.set_bookmark,
    marks.RemoveBookmark: marks.remove_bookmark,
    disputes.OpenDispute: disputes.open_dispute,
    disputes.Comment: disputes.comment,
    disputes.ResolveDispute: disputes.resolve,
}
