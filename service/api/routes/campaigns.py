from typing import Any

from litestar import Response
from msgspec import Struct

from service.api.call import Call, json
from service.api.routing import route
from service.ledger import campaigns
from service.ledger.campaigns import Admission
from service.rules.command import Input, Name


class NewCampaign(Input, frozen=True):
    name: Name
    ruleset: Name
    gm_name: Name = "GM"


class Rebuilt(Struct):
    version: int


@route("POST", "/campaigns", access="admin", status=201, body=NewCampaign, returns=Admission)
async def create_campaign(call: Call) -> Response[Any]:
    """Starts a campaign of `cyno`, `fading_suns` or `chiliad`. The token is its first GM's."""
    call.require_admin()
    new = await call.body(NewCampaign)
    return json(await campaigns.create(call.ledger, new.name, new.ruleset, new.gm_name), 201)


@route("POST", "/campaigns/{campaign}/rebuild", access="gm", returns=Rebuilt)
async def rebuild_campaign(call: Call) -> Response[Any]:
    """Makes the projections again from the log, while play goes on."""
    return json(Rebuilt(await campaigns.rebuild_as(call.ledger, call.caller)))
