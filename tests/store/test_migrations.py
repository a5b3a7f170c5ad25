"""A new database is made straight from the tables, and an old one by migrations. Both must come out the same."""

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine, text

from bot.core.errors import KalaError
from bot.store.migrate import alembic_config, migrate
from bot.store.schema import REVISION, metadata


@pytest.fixture(params=["sqlite", "postgresql"])
def db(request):
    url = "sqlite://" if request.param == "sqlite" else request.getfixturevalue("postgres").new_database()
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        yield connection
    engine.dispose()


def test_the_migrations_lead_to_the_tables(db):
    command.upgrade(alembic_config(db), "head")
    context = MigrationContext.configure(db)
    assert context.get_current_revision() == REVISION
    assert compare_metadata(context, metadata) == []


def test_a_database_from_a_newer_release_is_refused(db):
    migrate(db)
    db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(KalaError, match="Upgrade Kala"):
        migrate(db)
