"""Alembic's entry point. `bot.store.migrate` hands it a connection that already holds the write lock."""

from alembic import context

from bot.store.schema import metadata

context.configure(context.config.attributes["connection"], target_metadata=metadata, render_as_batch=True)
context.run_migrations()
