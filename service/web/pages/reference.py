"""The API reference, drawn from the OpenAPI document."""

from collections.abc import Mapping
from typing import Any

from litestar import Response

from service.web.browser import BrowserCall
from service.web.rendering import page, render


@page("/docs")
async def reference(call: BrowserCall) -> Response[Any]:
    document: Mapping[str, Any] = call.request.app.state.openapi
    topics: dict[str, list[tuple[str, str, Any]]] = {}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            topics.setdefault(operation["tags"][0], []).append((method, path, operation))
    schemas = document["components"]["schemas"]
    return render("reference.html", info=document["info"], topics=topics, schemas=schemas)
