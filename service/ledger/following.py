from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from service.ledger.ledger import Ledger


class Following:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        yield

    def close(self) -> None:
        """Ends every open stream, so that none holds up shutdown."""
