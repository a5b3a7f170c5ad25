"""Full-text search in chat history."""

import asyncio

from bot.notes.search import ranking, terms
from bot.notes.search.threads import Threads
from bot.notes.words import count_terms, keywords
from bot.store import past
from bot.store.database import Database
from bot.store.past import Said
from bot.store.search import Document, Shelf

BATCH = 200


class Chats:
    def __init__(self, db: Database, shelf: Shelf, threads: Threads) -> None:
        self._db, self._shelf, self._threads = db, shelf, threads
        self._turn = asyncio.Lock()

    async def search(self, chat: int, query: str, limit: int) -> list[Said]:
        await self._notice_a_move(chat)
        while await self.index_some():
            pass
        scope = [(terms.within(str(chat)),)]
        scores = await self._threads.search(lambda: ranking.rank(self._shelf, keywords(query), scope))
        best = sorted(scores, key=lambda name: (scores[name], name), reverse=True)[:limit]
        return await self._db.read(past.pick, chat, [int(name) for name in best])

    async def index_some(self) -> bool:
        """Whether more is left. History only grows, so the last row indexed says where to go on."""
        async with self._turn:
            last = await self._threads.change(self._shelf.last)
            rows = await self._db.read(past.since, int(last[0]) if last else 0, BATCH)
            if last and (not rows or (_name(rows[0]), _stamp(rows[0])) != last):  # a backup was restored
                await self._threads.change(self._shelf.clear)
                return True
            if new := rows[1:] if last else rows:
                await self._threads.change(lambda: self._shelf.update([_document(said) for said in new]))
            return len(rows) == BATCH

    async def _notice_a_move(self, chat: int) -> None:
        """A group that becomes a supergroup takes its history to a new id."""
        if said := await self._db.read(past.earliest, chat):
            known = await self._threads.search(lambda: self._shelf.stamps([_name(said)]))
            if known and known[_name(said)] != _stamp(said):
                async with self._turn:
                    await self._threads.change(self._shelf.clear)


def _document(said: Said) -> Document:
    return Document(_name(said), _stamp(said), count_terms(said.text) | {terms.within(str(said.chat)): 1})


def _name(said: Said) -> str:
    return f"{said.seq:015}"


def _stamp(said: Said) -> str:
    return f"{said.chat}:{said.key}"
