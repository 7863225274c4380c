from litestar.types import ASGIApp

from service.ledger.ledger import Ledger
from service.settings import ServerSettings


def measured(app: ASGIApp, settings: ServerSettings, ledger: Ledger) -> ASGIApp:
    return app
