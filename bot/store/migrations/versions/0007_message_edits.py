"""Which message a row of the history came from, so that an edit can correct it."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("history", sa.Column("message_id", sa.BigInteger(), nullable=True))
    op.add_column("history", sa.Column("typed", sa.Text(), nullable=True))
    op.add_column("history", sa.Column("edited", sa.Double(), nullable=True))
    edited = sa.column("edited").is_not(None)
    op.create_index("history_edited", "history", ["chat"], sqlite_where=edited, postgresql_where=edited)
