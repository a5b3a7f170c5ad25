"""A note cut into passages: its paragraphs, each under its heading, and none longer than an answer needs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.core.text import pieces

MAX_PASSAGE_CHARS = 700
MAX_HEADING_CHARS = 80

_PROPERTIES = re.compile(r"\s*+---+[^\S\n]*+\n(.*?)^(?:---+|\.\.\.)[^\S\n]*+$", re.DOTALL | re.MULTILINE)
_BOUNDARY = re.compile(
    r"^(?:(?P<fence>`{3,}+(?![^\n`]*`)|~{3,}+)(?s:.*?)(?:^(?P=fence)|\Z)"
    r"|(?P<level>#{1,6}) ++(?P<heading>.++)"
    r"|\[(?P<page>Page [0-9]+)\]$"
    r"|[^\S\n]*+$)",
    re.MULTILINE,
)
_TABLE_HEAD = re.compile(r"\|.*\n\|? *:?-+[-:| ]*\n")


class Passage(NamedTuple):
    path: str
    number: int
    """Its place in the note. Neighbours have consecutive numbers."""
    paragraph: int
    """The pieces of a long paragraph have the same."""
    headings: tuple[str, ...]
    """From the outermost in. In a PDF, the page."""
    text: str


def passages_of(path: str, text: str) -> list[Passage]:
    """An empty note has one empty passage, so that it can be found by its name."""
    blocks = enumerate(_blocks(text))
    cut = ((paragraph, headings, piece) for paragraph, (headings, block) in blocks for piece in _pieces(path, block))
    return [Passage(path, number, *each) for number, each in enumerate(cut)] or [Passage(path, 0, 0, (), "")]


def _blocks(text: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """The properties, then what blank lines and headings set apart. A bare heading is an empty block."""
    start, trail, is_bare = 0, dict[int, str](), False
    if properties := _PROPERTIES.match(text):
        start = properties.end()
        yield from [((), properties[1].strip())] if properties[1].strip() else []
    for boundary in _BOUNDARY.finditer(text, start):
        if boundary["fence"]:
            continue
        title, level = boundary["heading"] or boundary["page"], len(boundary["level"] or "#")
        block, start = text[start : boundary.start()].strip("\n").rstrip(), boundary.end()
        if block or (is_bare and title and level <= max(trail)):
            yield tuple(trail.values()), block
            is_bare = False
        if title:
            trail = {above: name for above, name in trail.items() if above < level}
            trail[level], is_bare = title.rstrip("# \t")[:MAX_HEADING_CHARS], True
    if (block := text[start:].strip("\n").rstrip()) or is_bare:
        yield tuple(trail.values()), block


def _pieces(path: str, block: str) -> list[str]:
    """Every piece of a table starts with the names of its columns."""
    if len(block) <= MAX_PASSAGE_CHARS:
        return [block]
    table = _TABLE_HEAD.match(block)
    head = table[0] if table else block[: block.find("\n") + 1] if path.lower().endswith((".csv", ".tsv")) else ""
    head = head if len(head) < MAX_PASSAGE_CHARS // 2 else ""
    return [
        head + piece.strip() for piece in pieces(block[len(head) :], MAX_PASSAGE_CHARS - len(head)) if piece.strip()
    ]
