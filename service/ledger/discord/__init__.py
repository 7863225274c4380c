from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from service.ledger.ledger import Ledger
from service.settings import ServerSettings


@asynccontextmanager
async def delivering(ledger: Ledger, settings: ServerSettings) -> AsyncIterator[None]:
    yield
