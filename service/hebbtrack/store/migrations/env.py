"""Alembic's entry point. `Database` runs it, inside a transaction, each time the service starts."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
