"""Which subagent alone may write a note, a folder or a board key, among the tasks that were planned together."""

from collections.abc import Mapping

from sqlalchemy import Connection, delete, insert, select

from bot.store.schema import owned_names


def record(db: Connection, plan: str, owners: Mapping[str, str]) -> None:
    """`owners` gives the run that owns each name."""
    db.execute(delete(owned_names).where(owned_names.c.plan == plan))
    db.execute(insert(owned_names), [{"plan": plan, "name": name, "run": run} for name, run in owners.items()])


def of(db: Connection, plan: str) -> dict[str, str]:
    rows = db.execute(select(owned_names.c.name, owned_names.c.run).where(owned_names.c.plan == plan))
    return {row.name: row.run for row in rows}
