"""A real server on a real socket, in a thread of the test's own process."""

import socket
import threading
from contextlib import contextmanager

import uvicorn

from service.app import create_app
from service.settings import ServerSettings
from tests.support.client import ADMIN_TOKEN, Server


class _Announcing(uvicorn.Server):
    def __init__(self, config):
        super().__init__(config)
        self.ready = threading.Event()

    async def startup(self, sockets=None):
        try:
            await super().startup(sockets)
        finally:
            self.ready.set()


@contextmanager
def serving(database_url, port=0, **settings):
    """Yields a `Server`. The database must be migrated. Rate limits are off unless asked for."""
    settings = {"admin_token": ADMIN_TOKEN, "rate_limit": 0, **settings}
    app = create_app(ServerSettings(database_url=database_url, **settings))
    config = uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=1)
    runner = _Announcing(config)
    with socket.socket(proto=socket.IPPROTO_TCP) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(("127.0.0.1", port))
        thread = threading.Thread(target=runner.run, args=([listener],), daemon=True)
        thread.start()
        runner.ready.wait()
        assert runner.started
        server = Server(f"http://127.0.0.1:{listener.getsockname()[1]}", database_url, app=app)
        try:
            yield server
        finally:
            server.http.close()
            runner.should_exit = True
            thread.join()
