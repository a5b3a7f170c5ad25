"""PostgreSQL's part of a backup. One dump holds the database and the checkpoints, as of one moment."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, inspect, select, update
from sqlalchemy.exc import DBAPIError

from bot.core.errors import KalaError
from bot.store import schema, workers

ASIDE = "before_restore_"
CHECKPOINTS = "dbos"
ALIVE_SECONDS = 5


def dump(url: URL, file: Path) -> Path:
    left_out = ("--exclude-table=search_*", f"--exclude-schema={ASIDE}*")
    _run("pg_dump", url, "--format=custom", "--compress=0", *left_out, f"--file={file}")
    return file


def restore(engine: Engine, file: Path, stamp: str) -> str:
    """Load a dump. Returns the schema that the tables which were there have moved to, if there were any."""
    aside = ASIDE + stamp.replace("-", "_")
    with _transaction(engine) as db:
        _check_idle(db)
        home, names = inspect(db).default_schema_name or "public", inspect(db).get_table_names()
        known = (*schema.metadata.tables, "alembic_version")
        ours = [name for name in names if name in known or name.startswith("search_")]
        if ours:
            db.exec_driver_sql(f"CREATE SCHEMA {aside}")
        _move(db, ours, home, aside)
        _rename(db, CHECKPOINTS, f"{aside}_{CHECKPOINTS}")
    try:
        _run("pg_restore", engine.url, "--single-transaction", "--no-owner", "--no-acl", "--no-comments", str(file))
    except BaseException:
        with _transaction(engine) as db:
            _move(db, ours, aside, home)
            _rename(db, f"{aside}_{CHECKPOINTS}", CHECKPOINTS)
            db.exec_driver_sql(f"DROP SCHEMA IF EXISTS {aside} RESTRICT")
        raise
    with _transaction(engine) as db:
        if inspect(db).has_table("workers"):
            db.execute(update(schema.workers).values(seen=0))  # so their runs are taken over at once
    return aside if ours else ""


def _check_idle(db: Connection) -> None:
    """The folder's lock says nothing of a bot or a worker that uses this database from elsewhere."""
    if not inspect(db).has_table("workers"):
        return
    if alive := sorted(set(db.scalars(select(schema.workers.c.id))) - set(workers.silent(db, ALIVE_SECONDS))):
        raise KalaError(
            f"Kala is running on this database ({', '.join(alive)}). Stop the bot and its workers and wait "
            f"{ALIVE_SECONDS} seconds, or set KALA_DATABASE_URL to another database."
        )


def _move(db: Connection, tables: list[str], old: str, new: str) -> None:
    quote = db.dialect.identifier_preparer.quote
    for table in tables:
        db.exec_driver_sql(f"ALTER TABLE {quote(old)}.{quote(table)} SET SCHEMA {quote(new)}")


def _rename(db: Connection, old: str, new: str) -> None:
    if inspect(db).has_schema(old):
        db.exec_driver_sql(f"ALTER SCHEMA {old} RENAME TO {new}")


@contextmanager
def _transaction(engine: Engine) -> Iterator[Connection]:
    try:
        with engine.begin() as db:
            yield db
    except DBAPIError as error:
        raise KalaError(f"The database can't be used: {error.orig}\nCheck KALA_DATABASE_URL.") from None


def _run(program: str, url: URL, *arguments: str) -> None:
    """The password goes in the environment, since anyone on the machine can read a command line."""
    if not shutil.which(program):
        raise KalaError(f"PostgreSQL's {program} is not installed. On Debian: apt install postgresql-client")
    query = dict(url.query)
    password = query.pop("password", None) or url.password
    address = URL.create("postgresql", url.username, None, url.host, url.port, url.database, query)
    command = [program, "--no-password", f"--dbname={address.render_as_string()}", *arguments]
    env = os.environ | ({"PGPASSWORD": str(password)} if password else {})
    done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if done.returncode:
        raise KalaError(
            f"{done.stderr.strip()}\nCheck KALA_DATABASE_URL, and that {program} is at least as new as the server."
        )
