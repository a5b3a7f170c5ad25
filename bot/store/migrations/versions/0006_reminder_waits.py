"""How long a reminder was told to wait."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("reminders", sa.Column("wait", sa.Double(), nullable=False, server_default="0"))
