"""Moves of notes, with the links that each mended."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("note_edits", sa.Column("moved_to", sa.Text(), nullable=True))
    op.add_column("note_edits", sa.Column("new_folder", sa.Text(), nullable=True))
    op.create_table(
        "note_mends",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("before", sa.LargeBinary(), nullable=True),
        sa.Column("after_version", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key", "path"),
    )
