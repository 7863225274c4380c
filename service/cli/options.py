"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click
import platformdirs

F = TypeVar("F", bound=Callable[..., Any])


def setting(flag: str, **details: Any) -> Callable[[F], F]:
    """An option that a ROLLBOOK_ variable can also give."""
    variable = "ROLLBOOK_" + flag.removeprefix("--").replace("-", "_").upper()
    return click.option(flag, envvar=variable, show_envvar=True, **{"show_default": True} | details)


def _folder(context: click.Context, option: click.Parameter, given: str | None) -> Path:
    if given is None:
        return platformdirs.user_data_path("rollbook", appauthor=False)
    if not given:
        raise click.BadParameter("it is empty.")
    return Path(given).expanduser().absolute()


def _database_url(context: click.Context, option: click.Parameter, url: str | None) -> str | None:
    # The URL may hold a password, so the message does not repeat it.
    if url is not None and not url.startswith(("postgresql://", "postgres://")):
        raise click.BadParameter("it must look like postgresql://USER:PASSWORD@HOST/DATABASE.")
    return url


def site_options(command: F) -> F:
    """Where the campaigns are."""
    command = setting(
        "--database-url",
        metavar="URL",
        callback=_database_url,
        help="Use this PostgreSQL (15 or newer) instead of a private one in the data folder.",
    )(command)
    return setting(
        "--data-dir",
        metavar="FOLDER",
        callback=_folder,
        show_default="your user's data folder",
        help="Where the private database and the admin token are kept.",
    )(command)
