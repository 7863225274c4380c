from typing import Any

from litestar import Response

from projections.campaign import Role
from service.api.call import Call, json
from service.api.routing import route
from service.ledger import members
from service.ledger.campaigns import Admission
from service.rules.command import Input, Name


class NewMember(Input, frozen=True):
    name: Name
    role: Role


@route(
    "POST",
    "/campaigns/{campaign}/members",
    access="gm",
    status=201,
    body=NewMember,
    returns=Admission,
)
async def add_member(call: Call) -> Response[Any]:
    """Adds a member, and gives their token."""
    caller, new = call.caller, await call.body(NewMember)
    return json(await members.add(call.ledger, caller, new.name, new.role), 201)
