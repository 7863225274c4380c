"""Declaring a route once, for both Litestar and the OpenAPI document."""

import importlib
import pkgutil
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

from litestar import Request, Response
from litestar.handlers import HTTPRouteHandler

from service.api.call import Call

PREFIX = "/api/v1"

Handle = Callable[[Call], Awaitable[Response[Any]]]
Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE"]
# Who may call it. The use case enforces this; the document and the tests read it.
Access = Literal["anyone", "member", "gm", "admin"]


@dataclass(frozen=True, kw_only=True)
class Route:
    """The handler's name is the operation's id, and its docstring the description."""

    method: Method
    path: str
    handle: Handle
    access: Access
    status: int
    # Types for JSON. A string is a media type, for a body that is not JSON.
    body: Any
    returns: Any
    query: Any
    headers: tuple[str, ...]

    def handler(self, prefix: str = PREFIX, call: type[Call] = Call) -> HTTPRouteHandler:
        handle = self.handle

        async def endpoint(request: Request[Any, Any, Any]) -> Response[Any]:
            return await handle(call(request))

        return HTTPRouteHandler(
            re.sub(r"\{(\w+)\}", r"{\1:str}", prefix + self.path),
            http_method=self.method,
            status_code=200,
            # `Call` counts a body's bytes itself, against each route's own limit.
            request_max_body_size=None,
        )(endpoint)


def route(
    method: Method,
    path: str,
    *,
    access: Access = "member",
    status: int = 200,
    body: Any = None,
    returns: Any = None,
    query: Any = None,
    headers: tuple[str, ...] = (),
) -> Callable[[Handle], Route]:
    return lambda handle: Route(
        method=method,
        path=path,
        handle=handle,
        access=access,
        status=status,
        body=body,
        returns=returns,
        query=query,
        headers=headers,
    )


def all_routes() -> list[Route]:
    """Every route in `service.api.routes`."""
    package = importlib.import_module("service.api.routes")
    modules = (
        importlib.import_module(f"{package.__name__}.{module.name}")
        for module in pkgutil.iter_modules(package.__path__)
    )
    return [
        found for module in modules for found in vars(module).values() if isinstance(found, Route)
    ]
