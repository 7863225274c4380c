"""The address at which the server last ran, for commands that print links to it."""

from contextlib import suppress
from pathlib import Path

from service.cli.failures import Failure
from service.cli.files import written

_USUAL = "http://127.0.0.1:8000"


def remember(data_dir: Path, url: str) -> None:
    # A server with a database and a token of the operator's needs no data folder at all.
    with suppress(Failure, OSError), written(data_dir / "address", replace=True) as file:
        file.write(f"{url}\n".encode())


def recall(data_dir: Path) -> str:
    with suppress(OSError, ValueError):
        return (data_dir / "address").read_text(encoding="utf-8").strip() or _USUAL
    return _USUAL
