"""Handing updates in at the door. Telegram hears that an update has arrived only after that."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from telegram import CallbackQuery, Message, Update
from telegram.error import TelegramError

from bot.core.chat import Address, Door, Tap
from bot.core.markup import shorten, storable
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
        for pause in (*DOOR_PAUSES, None) if hand_in else ():
            try:
                return await hand_in() if hand_in else None
            except Exception:
                if pause is None:
                    log.exception("Skipped update %s, which failed each time.", update.get("update_id"))
                await asyncio.sleep(pause or 0)

    def _understand(self, raw: dict[str, Any]) -> Callable[[], Awaitable[None]] | None:
        me = self._line.client.bot
        update = Update.de_json({name: raw[name] for name in ("update_id", *UPDATE_KINDS) if name in raw})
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
