"""Blocking queries on the index of notes. Permissions and text come from the files, as the index may be stale."""

import math
import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bot.core.chat import Requester
from bot.core.errors import ToolError
from bot.store.search import TextIndex
from bot.vault.markdown import properties
from bot.vault.notes.permissions import Permissions, VaultPath, folders
from bot.vault.search import ranking, terms
from bot.vault.search.scan import Scanner, read_text
from bot.vault.search.words import MAX_QUERY_CHARS, excerpt, keywords

EXCERPT_CHARS = 200
MAX_NAMESAKES = 200
EXACT_NAME_SCORE = 3.0
BACKLINK_SCORE = 0.15
"""For each doubling of a note's backlinks: enough to settle near ties, and no more."""
MAX_COUNTED_BACKLINKS = 30


@dataclass(frozen=True, slots=True)
class Hit:
    path: str
    excerpt: str


class Finder:
    def __init__(self, permissions: Permissions, text_index: TextIndex, scanner: Scanner) -> None:
        self._permissions, self._text_index, self._scanner = permissions, text_index, scanner

    def search(self, requester: Requester, query: str, limit: int) -> list[Hit]:
        words, scope = keywords(query), terms.scope(requester)
        scores = ranking.rank(self._text_index, words, scope, max(ranking.POOL, limit))
        name = query[:MAX_QUERY_CHARS].strip(' "[]')
        for path in self._text_index.find([(terms.filed_as(name), terms.titled(name)), *scope], limit):
            scores[path] = scores.get(path, 0) + EXACT_NAME_SCORE
        best = sorted(scores, key=scores.__getitem__, reverse=True)
        leaders = best[: limit + 5]
        linked = self._text_index.counts(
            [[terms.links_to(path, []), *scope] for path in leaders], MAX_COUNTED_BACKLINKS
        )
        for path, count in zip(leaders, linked, strict=True):
            scores[path] += BACKLINK_SCORE * math.log2(1 + count)
        best.sort(key=scores.__getitem__, reverse=True)
        best = [path for path in best if not self._scanner.conventions.ignores(path)]
        return [Hit(place.path, _excerpt(place, words)) for place in islice(self._present(requester, best), limit)]

    def named(self, requester: Requester, name: str) -> Iterator[list[VaultPath]]:
        """The notes with this file name, then those with this title or alias."""
        for mark in (terms.filed_as(name), terms.titled(name)):
            yield list(
                self._present(requester, self._text_index.find([(mark,), *terms.scope(requester)], MAX_NAMESAKES))
            )

    def named_on_disk(self, requester: Requester, name: str) -> list[VaultPath]:
        """For when the index doesn't have it yet."""
        wanted = f"/{terms.link_key(name)}"
        title = posixpath.basename(wanted)
        paths = (path for top in folders(requester) or [""] for path in self._scanner.walk(top))
        likely = (path for path in paths if not path.isascii() or title.partition(" ")[0] in path.lower())
        return list(self._present(requester, (path for path in likely if f"/{terms.link_key(path)}".endswith(wanted))))

    def backlinks(self, requester: Requester, path: str, limit: int) -> list[str]:
        titles = terms.names_in(properties.split(_text(self._permissions.root / path))).titles
        found = self._text_index.find([terms.links_to(path, titles), *terms.scope(requester)], limit + 1)
        return sorted(place.path for place in self._present(requester, found) if place.path != path)[:limit]

    def _present(self, requester: Requester, paths: Iterable[str]) -> Iterator[VaultPath]:
        seen = set()
        for path in paths:
            try:
                place = self._permissions.at(requester, path)
            except ToolError:
                continue
            if place.path not in seen and place.is_file():
                seen.add(place.path)
                yield place


def _excerpt(place: VaultPath, words: list[str]) -> str:
    text = _text(place.file)
    body = properties.split(text).body
    return excerpt(body if body.strip() else text, words, EXCERPT_CHARS)


def _text(file: Path) -> str:
    try:
        return read_text(str(file))
    except OSError:
        return ""
