"""The log, its projections, and what is kept beside them."""

from migrations.scripts import run_folder

revision = "0001"
down_revision = None


def upgrade() -> None:
    run_folder(revision)
