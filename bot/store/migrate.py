"""Bringing a database to the current schema."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Column, Connection, MetaData, String, Table, inspect, select

from bot.core.errors import KalaError
from bot.store.schema import REVISION, metadata

if TYPE_CHECKING:
    from alembic.config import Config

_version = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))


def migrate(db: Connection) -> None:
    """Alembic takes long to import, so it is called only for a database from another release."""
    if not inspect(db).has_table(_version.name):
        metadata.create_all(db, checkfirst=False)
        _version.create(db)
        db.execute(_version.insert().values(version_num=REVISION))
    elif (found := db.scalar(select(_version.c.version_num))) != REVISION:
        from alembic import command, util

        try:
            command.upgrade(alembic_config(db), "head")
        except util.CommandError:
            raise KalaError(
                f"The database has format {found}, from a newer Kala; this one reads up to {REVISION}. Upgrade Kala."
            ) from None


def alembic_config(db: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config
