"""The ways a request can be refused. Each names its cause, and the field where there is one."""

from typing import ClassVar


class Refusal(Exception):
    status: ClassVar[int]
    title: ClassVar[str]

    def __init__(self, detail: str, *, field: str | None = None, **facts: object) -> None:
        super().__init__(detail)
        self.detail = detail
        self.field = field
        self.facts = facts

    def within(self, outer: str) -> "Refusal":
        """The same refusal, for a value that sits under the field `outer`."""
        field = f"{outer}.{self.field}" if self.field else outer
        return type(self)(self.detail, field=field, **self.facts)


class Unreadable(Refusal):
    status, title = 400, "Unreadable request"


class Unauthenticated(Refusal):
    status, title = 401, "No valid token"


class Forbidden(Refusal):
    status, title = 403, "Not allowed"


class Unknown(Refusal):
    """Also for what the caller may not see: the two must look alike."""

    status, title = 404, "Not found"


class Conflict(Refusal):
    status, title = 409, "The state or a rule forbids it"


class Stale(Refusal):
    status, title = 412, "The campaign has moved on"


class TooLarge(Refusal):
    status, title = 413, "Too large"


class Invalid(Refusal):
    status, title = 422, "Invalid request"


class TooFast(Refusal):
    status, title = 429, "Too many requests"


class DatabaseAway(Refusal):
    status, title = 503, "The database is away"


class DiskFull(Refusal):
    status, title = 503, "A disk is full"
