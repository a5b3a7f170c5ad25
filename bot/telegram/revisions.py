"""Changes to posts already sent. They are paced, and of those that wait only the latest is made."""

import logging
from dataclasses import replace
from functools import partial

from telegram.error import TelegramError

from bot.core.chat import Post
from bot.store import posts
from bot.store.posts import Sent
from bot.telegram.client import says
from bot.telegram.line import Line
from bot.telegram.parts import single_part

log = logging.getLogger(__name__)


class Revisions:
    def __init__(self, line: Line) -> None:
        self._line = line
        self._wanted: dict[str, Post | None] = {}
        """What each post should become. None keeps its text and drops its buttons."""

    def revise(self, key: str, post: Post) -> None:
        self._want(key, post)

    def close_buttons(self, key: str) -> None:
        waiting = self._wanted.get(key)
        self._want(key, replace(waiting, buttons=()) if waiting else None)

    def _want(self, key: str, post: Post | None) -> None:
        if key not in self._wanted:
            self._line.spawn(self._work(key))
        self._wanted[key] = post

    async def _work(self, key: str) -> None:
        try:
            sent = await self._line.db.read(posts.parts, key)
            while sent:
                last = sent[max(sent)]
                if self._wanted[key]:  # buttons go at once, since someone has just tapped
                    await self._line.turn(last.chat)
                made = await self._line.patiently(last.chat, partial(self._make, key, last))
                if made == self._wanted[key]:
                    break
        except TelegramError as error:
            log.info("A message can't be edited: %s", self._line.client.explain(error))
        finally:
            del self._wanted[key]

    async def _make(self, key: str, sent: Sent) -> Post | None:
        post = self._wanted[key]
        try:
            if post:
                await self._line.edit(sent, single_part(key, post))
            else:
                await self._line.client.edit_message_reply_markup(sent.chat, sent.message_id)
        except TelegramError as error:
            if post and says(error, "entit"):
                part = single_part(key, post)
                await self._line.edit(sent, replace(part, body=replace(part.body, spans=())))
            elif not says(error, "not modified"):
                raise
        return post
