"""The messages that Kala has sent, so that none is sent twice and a reply to one finds its speaker."""

from sqlalchemy import Connection, bindparam, select

from bot.store.database import upsert
from bot.store.schema import posts

_PARTS = select(posts.c.part, posts.c.message_id).where(posts.c.key == bindparam("key"))


def record(db: Connection, key: str, part: int, chat: int, message_id: int, speaker: str) -> None:
    upsert(db, posts, key=key, part=part, chat=chat, message_id=message_id, speaker=speaker)


def parts(db: Connection, key: str) -> dict[int, int]:
    """The message id of each part that has been sent under this key."""
    return {row.part: row.message_id for row in db.execute(_PARTS, {"key": key})}


def speaker_of(db: Connection, chat: int, message_id: int) -> str:
    """The label that the message was sent under."""
    return db.scalar(select(posts.c.speaker).where(posts.c.chat == chat, posts.c.message_id == message_id)) or ""
