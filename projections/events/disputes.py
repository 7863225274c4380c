"""Events of a dispute."""

from projections.dispute import Dispute
from projections.events.base import Change, Names


class DisputeChange(Change, frozen=True, kw_only=True):
    action: int
    before: Dispute | None
    after: Dispute

    def glimpse(self, names: Names) -> str | None:
        return self.phrase(names)


class DisputeOpened(DisputeChange, frozen=True, kw_only=True, tag="dispute_opened"):
    reason: str

    def phrase(self, names: Names) -> str:
        return f"action {self.action} is disputed"


class DisputeCommented(DisputeChange, frozen=True, kw_only=True, tag="dispute_commented"):
    text: str

    def phrase(self, names: Names) -> str:
        return f"a comment on the dispute over action {self.action}"


class DisputeResolved(DisputeChange, frozen=True, kw_only=True, tag="dispute_resolved"):
    reason: str

    def phrase(self, names: Names) -> str:
        if self.after.status == "upheld":
            return f"action {self.action} is upheld"
        return f"action {self.action} is overturned by action {self.after.correction}"
