"""Migrations are written as SQL: a folder of files for each revision, run in name order."""

from pathlib import Path

from alembic import op
from sqlalchemy.util import await_only


def run_folder(revision: str) -> None:
    # SQLAlchemy prepares what it sends, one statement at a time. asyncpg itself takes a script.
    driver = op.get_bind().connection.driver_connection
    assert driver is not None
    for script in sorted((Path(__file__).parent / "sql" / revision).glob("*.sql")):
        await_only(driver.execute(script.read_text(encoding="utf-8")))
