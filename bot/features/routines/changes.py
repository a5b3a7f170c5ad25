"""What differs between two readings of a source, in words for a model or a person. Pure."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from bot.core.text import shorten

MAX_CHANGE_CHARACTERS = 6_000
"""Of one source's change. The rest is only counted."""
MIN_SHARE_CHARACTERS = 100
MAX_UNTOLD_CHARACTERS = 24_000
MAX_REMEMBERED_ITEMS = 3_000
MAX_ALIGNED_LINES = 1_000
"""Aligning takes quadratic time, so longer stretches are compared as sets of lines."""
LONG_LINE_CHARACTERS = 400
CONTEXT_LINES, PAGE_LEAD_LINES = 2, 6
"""On a page, a product's name may stand several lines above its price."""
MAX_CONTEXT_CHARACTERS = 120

_CLAUSE = re.compile(rf".{{1,{LONG_LINE_CHARACTERS}}}?(?:[.!?] |,(?!\d)|$)|.{{{LONG_LINE_CHARACTERS}}}")

Kind = Literal["text", "feed", "items", "notes"]
"""One text; entries that count only when they are new; items that count when they change too; or a folder's notes."""


@dataclass(frozen=True, slots=True)
class Item:
    text: str
    version: str = ""
    """For a note or a file."""
    path: str = ""


Items = Mapping[str, Item]


@dataclass(frozen=True, slots=True)
class SourceChange:
    source: str
    event: Literal["changed", "down", "back"]
    text: str = ""
    """Lines that begin with `-` for the old and `+` for the new. For a source that is down, the cause."""
    untrusted: bool = False


@dataclass(frozen=True, slots=True)
class OwnItem:
    """What a round changed or added through the tool of a source, such as an event through `calendar`."""

    source: str
    id: str = ""
    title: str = ""

    def explains(self, source: str, id: str, item: Item) -> bool:
        return source == self.source and (id == self.id or (bool(self.title) and self.title in item.text))


def differing(kind: Kind, old: Items, new: Items) -> list[str]:
    """The ids of what is new or has changed. A note that was only renamed is neither."""
    moved = {item.version for id, item in old.items() if id not in new} if kind == "notes" else set()
    return [
        id
        for id, item in new.items()
        if (kind != "feed" and not _same(old[id], item) if id in old else item.version not in moved)
    ]


def describe(kind: Kind, old: Items, new: Items, ids: Sequence[str]) -> str:
    """Each item gets a share of the room, so that one long note can't hide the others."""
    share = max(MAX_CHANGE_CHARACTERS // max(len(ids), 1), MIN_SHARE_CHARACTERS)
    room, parts = MAX_CHANGE_CHARACTERS, list[str]()
    for id in ids:
        if room <= 0:
            return "\n".join([*parts, _left_out(len(ids) - len(parts))])
        before, after = old[id].text if id in old else "", new[id].text
        title = f"{id} ({'changed' if id in old else 'new'})" if kind == "notes" else ""
        lead = PAGE_LEAD_LINES if kind == "text" else CONTEXT_LINES
        lines = diff(before, after, lead) if after or kind != "notes" else ()  # its text may be too long to keep
        parts.append("\n".join(filter(None, [title, _clipped(lines, share)])))
        room -= len(parts[-1])
    return "\n".join(filter(None, parts))


def remembered(kind: Kind, old: Items, new: Items) -> Items:
    """The next baseline. An entry that leaves a feed or a mailbox and comes back is not new."""
    if kind in ("text", "notes"):
        return new
    gone = [(id, item) for id, item in old.items() if id not in new][:MAX_REMEMBERED_ITEMS]
    return {id: Item("") if kind == "feed" else item for id, item in [*new.items(), *gone]}


def diff(old: str, new: str, lead: int) -> Iterator[str]:
    """The lines that differ, with a few around them, which often name what a figure belongs to."""
    before, after = _lines(old), _lines(new)
    start = max(0, _shared(before, after) - lead)
    end = max(0, _shared(before[start:][::-1], after[start:][::-1]) - CONTEXT_LINES)
    before, after = before[start : len(before) - end], after[start : len(after) - end]
    if max(len(before), len(after)) > MAX_ALIGNED_LINES:
        had, has = set(before), set(after)
        yield from (f"- {line}" for line in before if line not in has)
        yield from (f"+ {line}" for line in after if line not in had)
        return
    for number, hunk in enumerate(SequenceMatcher(None, before, after).get_grouped_opcodes(lead)):
        if number:
            yield "  …"
        for place, (tag, old_start, old_end, new_start, new_end) in enumerate(hunk, 1):
            if tag == "equal":
                around = before[old_start:old_end][: CONTEXT_LINES if place == len(hunk) else None]
                yield from (f"  {shorten(line, MAX_CONTEXT_CHARACTERS)}" for line in around)
            else:
                yield from (f"- {line}" for line in before[old_start:old_end])
                yield from (f"+ {line}" for line in after[new_start:new_end])


def newest(changes: Sequence[SourceChange]) -> tuple[SourceChange, ...]:
    """As many as one round can take. Only a routine that has been failing for long has more."""
    room, kept = MAX_UNTOLD_CHARACTERS, list[SourceChange]()
    for change in reversed(changes):
        is_latest = all(later.source != change.source for later in kept)
        room -= len(change.source) + len(change.text)
        if room >= 0 or is_latest:
            kept.append(change)
    return tuple(reversed(kept))


def _same(old: Item, new: Item) -> bool:
    """Spacing doesn't count. A file with no text is known by its version."""
    if old.text and new.text:
        return old.text == new.text or old.text.split() == new.text.split()
    return old.version == new.version and (bool(new.version) or old.text == new.text)


def _lines(text: str) -> list[str]:
    """A long line, such as a whole JSON answer, is cut into clauses, so that a change in it stays in view."""
    lines = (" ".join(line.split()) for line in text.splitlines())
    parts = (_CLAUSE.findall(line) if len(line) > LONG_LINE_CHARACTERS else [line] for line in lines if line)
    return [part for line in parts for part in line]


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    """How many lines both begin with."""
    differ = (index for index, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(differ, min(len(one), len(other)))


def _left_out(count: int) -> str:
    return f"[… +{count:,}]"


def _clipped(lines: Iterable[str], room: int) -> str:
    """The old text gets a third of the room, so that it can't crowd out the new."""
    old_room, kept, left_out = max(room // 3, LONG_LINE_CHARACTERS), [], 0
    for line in lines:
        is_old = line.startswith("- ")
        old_room -= len(line) + 1 if is_old else 0
        if room <= 0 or (is_old and old_room < 0):
            left_out += 1
        else:
            kept.append(line)
            room -= len(line) + 1
    return "\n".join([*kept, _left_out(left_out)] if left_out else kept)
