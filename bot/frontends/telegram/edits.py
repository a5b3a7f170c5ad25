"""Edits to posts already sent, within the rate limit. A newer edit replaces one that is still waiting."""

import logging
from dataclasses import replace
from functools import partial

from telegram.error import TelegramError

from bot.core.chat import Post
from bot.frontends.telegram.client import says
from bot.frontends.telegram.parts import single_part
from bot.frontends.telegram.rate_limit import RateLimitedApi
from bot.store import posts
from bot.store.posts import Sent

log = logging.getLogger(__name__)


class EditQueue:
    def __init__(self, api: RateLimitedApi) -> None:
        self._api = api
        self._pending: dict[str, Post | None] = {}
        """What each post should become. None keeps its text and drops its buttons."""

    def revise(self, key: str, post: Post) -> None:
        self._enqueue(key, post)

    def close_buttons(self, key: str) -> None:
        waiting = self._pending.get(key)
        self._enqueue(key, replace(waiting, buttons=()) if waiting else None)

    def _enqueue(self, key: str, post: Post | None) -> None:
        if key not in self._pending:
            self._api.spawn(self._flush(key))
        self._pending[key] = post

    async def _flush(self, key: str) -> None:
        try:
            sent = await self._api.db.read(posts.parts, key)
            while sent:
                last = sent[max(sent)]
                if self._pending[key]:  # buttons go at once, since someone has just tapped
                    await self._api.wait_for_slot(last.chat)
                applied = await self._api.with_retries(last.chat, partial(self._apply, key, last))
                if applied == self._pending[key]:
                    break
        except TelegramError as error:
            log.info("A message can't be edited: %s", self._api.client.explain(error))
        finally:
            del self._pending[key]

    async def _apply(self, key: str, sent: Sent) -> Post | None:
        post = self._pending[key]
        try:
            if post:
                await self._api.edit(sent, single_part(key, post))
            else:
                await self._api.client.edit_message_reply_markup(sent.chat, sent.message_id)
        except TelegramError as error:
            if post and says(error, "entit"):
                part = single_part(key, post)
                await self._api.edit(sent, replace(part, body=replace(part.body, spans=())))
            elif not says(error, "not modified"):
                raise
        return post
