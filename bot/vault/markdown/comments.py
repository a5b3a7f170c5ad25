"""Obsidian's `%%comments%%` and HTML's, which are the owner's own and never reach a prompt."""

import re
from collections.abc import Iterator

CODE_SPAN = r"(?<!`)(?P<ticks>`{1,3})(?!`)[^\n]{1,2000}?(?<!`)(?P=ticks)(?!`)"

_OPENER = re.compile(
    rf"^[ \t>]*+(?:[-*+] +|\d+[.)] +)?(?P<fence>`{{3,}}+(?![^\n`]*`)|~{{3,}}+)|{CODE_SPAN}|(?P<comment>%%|<!--)"
    r"|\n",  # a search keeps the GIL, so none goes past the end of its line
    re.MULTILINE,
)
_FENCE_END = re.compile(r"^[ \t>]*+(`{3,}+|~{3,}+)[ \t]*+$", re.MULTILINE)
_CLOSERS = {"%%": "%%", "<!--": "-->"}


def uncommented_lines(text: str, first: int = 1) -> list[tuple[int, str]]:
    """The lines with their numbers. A line that held only a comment is left out."""
    touched: set[int] = set()
    pieces, position, number = [], 0, first
    for start, end in _comments(text):
        number += text.count("\n", position, start)
        breaks = text.count("\n", start, end)
        touched.update(range(number, number + breaks + 1))
        pieces += [text[position:start], "\n" * breaks]
        position, number = end, number + breaks
    lines = enumerate("".join([*pieces, text[position:]]).split("\n"), first)
    return [
        (n, line.rstrip() if n in touched else line) for n, line in lines if n not in touched or line.strip(" \t-*>")
    ]


def strip_comments(text: str) -> str:
    return "\n".join(line for _, line in uncommented_lines(text))


def _comments(text: str) -> Iterator[tuple[int, int]]:
    """A comment marker inside code, or one that is never closed, is left as plain text."""
    position, unclosed = 0, set()
    last_opener = max(map(text.rfind, _CLOSERS))
    while position <= last_opener and (found := _OPENER.search(text, position)):
        position = found.end()
        if fence := found["fence"]:
            ends = (end.end() for end in _FENCE_END.finditer(text, position) if end[1].startswith(fence))
            position = next(ends, len(text))
        elif (opener := found["comment"]) and opener not in unclosed:
            end = text.find(_CLOSERS[opener], position)
            if end < 0:
                unclosed.add(opener)
            else:
                position = end + len(_CLOSERS[opener])
                yield found.start(), position
