"""The OpenAPI document, made from the same msgspec types that read and write the JSON.

Litestar's own generator gives tagged unions no discriminator, and commands and events are both.
"""

import inspect
import re
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import msgspec

from service.api.problems import MEDIA_TYPE, Problem
from service.api.routing import PREFIX, Route
from service.rules.games import Games
from service.visibility.views import ConcealedCombatant, EffectSeen, Glimpsed

Schema = dict[str, Any]

_HEADERS = {
    "Idempotency-Key": "The same key and command give the first answer again.",
    "If-Match": 'The version that the campaign must be at, in quotes: "12".',
    "Last-Event-ID": "The last action that the stream delivered.",
}
_ACCESS = {"member": "a member's token", "gm": "a GM's token", "admin": "the admin token"}


def document(routes: Sequence[Route], games: Games) -> Schema:
    any_event = games.vocabulary.any_event | Glimpsed | EffectSeen
    shapes = [Problem, any_event, games.any_combatant, ConcealedCombatant]
    shapes += [s for r in routes for s in (r.body, r.returns) if s and not isinstance(s, str)]
    found, components = msgspec.json.schema_components(
        shapes, ref_template="#/components/schemas/{name}"
    )
    schemas = dict(zip(shapes, found, strict=True))
    components["Event"] = schemas[any_event]
    components["AnyCombatant"] = {
        "anyOf": [schemas[games.any_combatant], schemas[ConcealedCombatant]]
    }
    paths: dict[str, Schema] = {}
    for route in routes:
        paths.setdefault(PREFIX + route.path, {})[route.method.lower()] = _operation(route, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Rollbook", "version": version("rollbook")},
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(route: Route, schemas: dict[Any, Schema]) -> Schema:
    def content(shape: Any) -> Schema:
        if isinstance(shape, str):
            return {"content": {shape: {"schema": {"type": "string"}}}}
        return {"content": {"application/json": {"schema": schemas[shape]}}} if shape else {}

    summary, _, rest = (inspect.getdoc(route.handle) or "").partition("\n\n")
    needs = f"Needs {_ACCESS[route.access]}." if route.access in _ACCESS else ""
    refused = {MEDIA_TYPE: {"schema": schemas[Problem]}}
    operation = {
        "operationId": route.handle.__name__,
        "tags": [route.handle.__module__.rpartition(".")[2]],
        "summary": summary,
        "description": f"{rest} {needs}".strip(),
        "security": [{"token": []}] if needs else [],
        "parameters": _parameters(route),
        "responses": {
            str(route.status): {"description": "Done.", **content(route.returns)},
            "4XX": {"description": "Refused. Nothing was appended.", "content": refused},
            "503": {"description": "The database is away.", "content": refused},
        },
    }
    if route.body:
        operation["requestBody"] = {"required": True, **content(route.body)}
    return operation


def _parameters(route: Route) -> list[Schema]:
    text = {"type": "string"}
    parameters: list[Schema] = [
        {"name": name, "in": "path", "required": True, "schema": text}
        for name in re.findall(r"\{(\w+)\}", route.path)
    ]
    parameters += [
        {"name": name, "in": "header", "description": _HEADERS[name], "schema": text}
        for name in route.headers
    ]
    if route.query:
        query = msgspec.json.schema(route.query)["$defs"][route.query.__name__]
        for name, schema in query["properties"].items():
            # In a query, a value that may be null is one that may be left out.
            choices = [s for s in schema.get("anyOf", ()) if s != {"type": "null"}]
            parameters.append(
                {
                    "name": name,
                    "in": "query",
                    "required": name in query.get("required", ()),
                    "schema": choices[0] if len(choices) == 1 else schema,
                }
            )
    return parameters
