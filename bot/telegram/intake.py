"""Handing updates in at the door. Telegram hears that an update has arrived only after that."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from telegram import CallbackQuery, Message, Update
from telegram.error import TelegramError

from bot.core.chat import Address, Door, Tap
from bot.core.text import shorten, storable
from bot.telegram.client import BRIEF_SECONDS, UPDATE_KINDS
from bot.telegram.line import Line
from bot.telegram.reading import address_of, read_message

DOOR_PAUSES = (0.1, 0.5, 2.0)
"""The door waits out a faulty database by itself, so an update that fails after these pauses always will."""
MAX_FLASH = 200

log = logging.getLogger(__name__)


class Intake:
    def __init__(self, line: Line, door: Door) -> None:
        self._line, self._door = line, door

    async def take(self, update: dict[str, Any]) -> None:
        """Returns once the update is stored or skipped, and never raises."""
        try:
            hand_in = self._understand(update)
        except Exception as error:
            log.warning("Skipped update %s, which can't be understood: %r", update.get("update_id"), error)
            return
        if hand_in:
            await _with_retries(hand_in, update["update_id"])

    def _understand(self, raw: dict[str, Any]) -> Callable[[], Awaitable[None]] | None:
        me = self._line.client.bot
        update = _parse(raw)
        # Ids start afresh after an idle week, so the id alone might be taken for an old update's.
        key = f"tg{me.id}-{update.update_id}"
        if query := update.callback_query:
            return partial(self._tap, f"{key}-{query.id}", query)
        if (message := update.message) is None:
            return None
        if message.migrate_to_chat_id:
            return partial(self._migrate, message.chat.id, message.migrate_to_chat_id)
        if message.migrate_from_chat_id:
            return partial(self._migrate, message.migrate_from_chat_id, message.chat.id)
        incoming = read_message(f"{key}-{int(message.date.timestamp())}", message, me)
        return partial(self._door.receive, incoming) if incoming else None

    async def _migrate(self, old_chat: int, new_chat: int) -> None:
        log.info("The group %d has migrated to %d.", old_chat, new_chat)
        await self._door.migrate(old_chat, new_chat)

    async def _tap(self, key: str, query: CallbackQuery) -> None:
        flash, message, user = "", query.message, query.from_user
        if message and query.data:
            address = address_of(message) if isinstance(message, Message) else Address(message.chat.id)
            flash = await self._door.tap(Tap(key, address, user.id, storable(query.data), user.language_code or ""))
        self._line.spawn(self._answer(query, flash))

    async def _answer(self, query: CallbackQuery, flash: str) -> None:
        client = self._line.client
        try:
            await client.answer_callback_query(query.id, shorten(flash, MAX_FLASH) or None, read_timeout=BRIEF_SECONDS)
        except TelegramError as error:
            log.debug("A tap went unanswered: %s", client.explain(error))


def _parse(raw: dict[str, Any]) -> Update:
    known = {name: raw[name] for name in ("update_id", *UPDATE_KINDS) if name in raw}
    try:
        return Update.de_json(known)
    except Exception:  # it may be a reply to a kind of message that is newer than the library
        if "message" not in known:
            raise
        return Update.de_json(
            known | {"message": known["message"] | {"reply_to_message": None, "external_reply": None}}
        )


async def _with_retries(hand_in: Callable[[], Awaitable[None]], update_id: int) -> None:
    for pause in DOOR_PAUSES:
        with suppress(Exception):
            await hand_in()
            return
        await asyncio.sleep(pause)
    try:
        await hand_in()
    except Exception:
        log.exception("Skipped update %s, which failed each time.", update_id)
