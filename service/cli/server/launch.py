"""From the options to a running server. What is quick to check is checked first."""

import asyncio
import socket
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import click

from service import logs
from service.cli import admin_token
from service.cli.failures import Failure
from service.cli.server import network
from service.cli.server.welcome import Welcome
from service.settings import ServerSettings
from service.store.cluster import Cluster


@dataclass(frozen=True, kw_only=True)
class Launch:
    host: str
    port: int
    data_dir: Path
    database_url: str | None
    demo: bool
    workers: int
    admin_token: str | None
    trusted_proxies: tuple[str, ...]
    log_format: Literal["text", "json"]
    # The rest of ServerSettings.
    settings: dict[str, Any]


def launch(asked: Launch) -> None:
    logs.configure(asked.log_format)
    chosen = admin_token.chosen(asked.admin_token)
    with ExitStack() as stack:
        listener = stack.enter_context(network.listen(asked.host, asked.port))
        token = chosen or _token_in(asked.data_dir)
        url = asked.database_url or stack.enter_context(Cluster(asked.data_dir))
        settings = ServerSettings(database_url=url, admin_token=token, **asked.settings)
        asyncio.run(_prepare(url))
        host, port, *_ = listener.getsockname()
        welcome = Welcome(
            host=host,
            port=port,
            lan_address=network.lan_address(),
            public_url=settings.public_url,
            admin_token=token,
            token_file=None if chosen else admin_token.file_in(asked.data_dir),
            data_dir=None if asked.database_url else asked.data_dir,
        )
        _serve(asked, listener, settings, welcome)


def _token_in(data_dir: Path) -> str:
    try:
        return admin_token.kept_or_made(data_dir)
    except OSError as error:
        raise Failure(
            f"Cannot use {data_dir} ({error.strerror}). "
            "Mend that, or choose another folder with --data-dir."
        ) from error


async def _prepare(url: str) -> None:
    from service.store.schema import migrate

    await migrate(url)


def _serve(
    asked: Launch, listener: socket.socket, settings: ServerSettings, welcome: Welcome
) -> None:
    from service.cli.server.crew import supervise
    from service.cli.server.worker import Work, Worker

    work = Work(listener, settings, asked.trusted_proxies, asked.log_format)
    if asked.workers == 1:
        Worker(work, lambda: click.echo(welcome)).work()
    else:
        supervise(work, asked.workers, lambda: click.echo(welcome))
