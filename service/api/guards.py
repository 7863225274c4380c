from litestar.types import ASGIApp

from service.settings import ServerSettings


def guarded(app: ASGIApp, settings: ServerSettings) -> ASGIApp:
    return app
