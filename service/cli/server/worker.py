"""One process that answers requests."""

import asyncio
import gc
import multiprocessing
import socket
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal

import uvicorn

from service.app import create_app
from service.cli.failures import Failure
from service.cli.server.network import BACKLOG
from service.cli.signals import on_stop_signals
from service.settings import ServerSettings

GRACE_SECONDS = 10
_STREAM_GRACE_SECONDS = 0.25
# Longer than a proxy keeps an idle connection, so that it never sends on one that is closing.
_KEEP_ALIVE_SECONDS = 130
_ALLOCATIONS_BETWEEN_COLLECTIONS = 10_000


@dataclass(frozen=True)
class Work:
    listener: socket.socket
    settings: ServerSettings
    trusted_proxies: tuple[str, ...]
    log_format: Literal["text", "json"]


class Worker(uvicorn.Server):
    def __init__(self, work: Work, on_ready: Callable[[], object]) -> None:
        self._app = create_app(work.settings)
        self._listener, self._on_ready = work.listener, on_ready
        super().__init__(
            uvicorn.Config(
                self._app,
                loop="uvloop",
                http="httptools",
                ws="none",
                lifespan="on",
                backlog=BACKLOG,
                log_config=None,
                log_level="warning",
                # A path or a query may hold an invitation, or a name that is hidden from players.
                access_log=False,
                server_header=False,
                proxy_headers=bool(work.trusted_proxies),
                forwarded_allow_ips=[*work.trusted_proxies],
                timeout_keep_alive=_KEEP_ALIVE_SECONDS,
                timeout_graceful_shutdown=GRACE_SECONDS,
            )
        )

    def work(self) -> None:
        """Returns once it has been told to stop, and has answered the requests in hand."""
        self.run([self._listener])

    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        # uvicorn's own version misses SIGHUP, and raises the signal again when it is done.
        return on_stop_signals(self.handle_exit)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        try:
            await super().startup(sockets)
        except SystemExit:
            raise Failure("The server could not start. The log above says why.") from None
        if self.started:
            # What start-up made lives for good. Left to the collector, it would be walked again
            # and again, and each full walk would hold up every request.
            gc.freeze()
            gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
            self._on_ready()

    async def on_tick(self, counter: int) -> bool:
        parent = multiprocessing.parent_process()
        return await super().on_tick(counter) or (parent is not None and not parent.is_alive())

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._app.state.following.close()
        asyncio.get_running_loop().call_later(_STREAM_GRACE_SECONDS, self._drop_stalled_streams)
        await super().shutdown(sockets)

    def _drop_stalled_streams(self) -> None:
        """A closing connection waits to send what it holds, and a sleeping phone takes nothing."""
        for connection in [*self.server_state.connections]:
            path = (getattr(connection, "scope", None) or {}).get("path", "")
            if path.endswith("/stream") and connection.transport.get_write_buffer_size():
                connection.transport.abort()
