"""Runs migrations on the connection that `service.store.schema` hands over."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], version_table="rollbook_schema"
)
with context.begin_transaction():
    context.run_migrations()
