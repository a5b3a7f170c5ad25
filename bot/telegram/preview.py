"""A reply as it forms: a draft in a private chat, an edited message in a group."""

import asyncio
import logging
import time
import zlib
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from telegram.constants import ChatAction
from telegram.error import BadRequest, ChatMigrated, InvalidToken, RetryAfter, TelegramError

from bot.core.chat import Address, Post
from bot.core.events import Event, TextArrived, TextRetracted, ToolFinished, ToolStarted
from bot.core.markup import code
from bot.store import posts
from bot.store.posts import PREVIEW
from bot.telegram.client import BRIEF_SECONDS, is_refusal
from bot.telegram.line import Line
from bot.telegram.parts import Part, single_part

QUIET_SECONDS = 0.3
"""A reply that comes within this time costs one request."""
TYPING_SECONDS = 4.5
DRAFT_SECONDS = 20
"""Telegram shows "typing" for 5 seconds and a draft for 30, so both are renewed."""
IDLE_SECONDS = 300
"""With no news for this long, nothing is renewed."""
TAIL_LENGTH = 3500

log = logging.getLogger(__name__)


class Preview:
    def __init__(self, line: Line, key: str, address: Address, speaker: str) -> None:
        self._line, self.key, self.address, self._speaker = line, key, address, speaker
        self.stopped = False
        self._drafts = not address.is_group
        self._text: list[str] = []
        self._tools: list[str] = []
        self._shown = ""
        self._news = asyncio.Event()
        self._idle_at = time.monotonic() + IDLE_SECONDS
        self._request: asyncio.Task[bool] | None = None
        self._task = asyncio.create_task(self._run())

    def emit(self, event: Event) -> None:
        match event:
            case TextArrived(text):
                self._text.append(text)
            case TextRetracted():
                self._text.clear()
            case ToolStarted(call):
                self._tools.append(call.name)
            case ToolFinished(call) if call.name in self._tools:
                self._tools.remove(call.name)
        self._idle_at = time.monotonic() + IDLE_SECONDS
        self._news.set()

    def rest(self) -> None:
        """Renew nothing until there is news: it is the person's move."""
        self._idle_at = 0

    def stop(self) -> None:
        self.stopped = True
        self._task.cancel()

    @property
    def in_flight(self) -> asyncio.Task[bool] | None:
        """The request that is on its way. It must land before the final message is sent."""
        return self._request if self._request and not self._request.done() else None

    async def _run(self) -> None:
        await asyncio.sleep(QUIET_SECONDS)
        going = True
        while going:
            self._news.clear()
            has_content = bool(self._markdown())
            if has_content and (self._drafts or self._markdown() != self._shown):
                await self._line.turn(self.address.chat)
                self._news.clear()
                going = await self._attempt(self._show(self._markdown() or "…"))
            else:
                await self._line.turn(self.address.chat, keeps_chat=False)
                going = await self._attempt(self._show_typing())
            await self._until_due(DRAFT_SECONDS if has_content and self._drafts else TYPING_SECONDS)

    async def _until_due(self, renewal: float) -> None:
        """Wait until there is something else to show, or what is shown is about to fade."""
        with suppress(TimeoutError):
            async with asyncio.timeout(renewal):
                while self._markdown() == self._shown:
                    self._news.clear()
                    await self._news.wait()
        if time.monotonic() > self._idle_at and self._markdown() == self._shown:
            self._news.clear()
            await self._news.wait()

    def _markdown(self) -> str:
        if self._tools:
            return f"⚙️ {', '.join(map(code, dict.fromkeys(self._tools)))}…"
        self._text[:] = ["".join(self._text)]
        return _tail(self._text[0].strip()) or ("…" if self._shown else "")

    async def _attempt(self, request: Coroutine[Any, Any, None]) -> bool:
        """Tells whether the preview should go on. The final post deals with a chat that refuses it."""

        async def guarded() -> bool:
            try:
                await request
            except TelegramError as error:
                if isinstance(error, RetryAfter):
                    await self._line.note(self.address.chat, error)
                else:
                    log.info("A preview in chat %s failed: %s", self.address, self._line.client.explain(error))
                return not (is_refusal(error) or isinstance(error, ChatMigrated | InvalidToken))
            return True

        self._request = self._line.spawn(guarded())
        return await asyncio.shield(self._request)

    async def _show_typing(self) -> None:
        chat, topic = self.address.chat, self.address.topic or None
        await self._line.client.send_chat_action(chat, ChatAction.TYPING, topic, read_timeout=BRIEF_SECONDS)

    async def _show(self, markdown: str) -> None:
        part = single_part(self.key, Post(markdown, self._speaker))
        if not self._drafts:
            await self._show_message(part)
        elif not await self._show_draft(part):
            self._drafts = False
            return
        self._shown = markdown

    async def _show_draft(self, part: Part) -> bool:
        try:
            await self._line.client.send_message_draft(
                self.address.chat,
                draft_id=zlib.crc32(self.key.encode()) % 2**31 or 1,
                text=part.body.text,
                entities=part.entities,
                message_thread_id=self.address.topic or None,
                read_timeout=BRIEF_SECONDS,
            )
        except (BadRequest, InvalidToken) as error:  # an older server answers 404, which comes as InvalidToken
            log.info("Chat %s takes no drafts (%s), so it gets edits.", self.address, self._line.client.explain(error))
            return False
        return True

    async def _show_message(self, part: Part) -> None:
        sent = await self._line.db.read(posts.parts, self.key)
        if PREVIEW in sent:
            await self._line.edit(sent[PREVIEW], part)
        elif not sent:
            new = await self._line.send(self.address, part)
            await self._line.db.write(posts.record, self.key, PREVIEW, new.chat, new.message_id, self._speaker)


def _tail(markdown: str) -> str:
    """The end of a reply that has outgrown one message, still inside its code block if it began in one."""
    if len(markdown) <= TAIL_LENGTH:
        return markdown
    cut = markdown.find("\n", -TAIL_LENGTH, -TAIL_LENGTH // 2) + 1 or len(markdown) - TAIL_LENGTH
    fence = "```\n" if markdown.count("```", 0, cut) % 2 else ""
    return f"…\n{fence}{markdown[cut:]}"
