"""Putting other people's text into Kala's Markdown so that it stays text."""

import re

_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})(.*)")
_NOTE_START = re.compile(r"^(?:---\s*$|#\s)", re.MULTILINE)
_SPECIAL = re.compile(r"[\\`*_\[\]<>~|#!&]|^[ \t]*[-+=]|(?<=\d)[.)](?!\S)|(?<![\w/])/(?=\w++(?!/))", re.MULTILINE)


def plain(text: str) -> str:
    return _SPECIAL.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", text)


def code(text: str) -> str:
    ticks = _ticks(text, 1)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{' '.join(text.splitlines())}{padding}{ticks}"


def block(text: str, language: str = "") -> str:
    ticks = _ticks(text, 3)
    return f"{ticks}{language}\n{text}\n{ticks}"


def closed(text: str) -> str:
    """A code fence that a model leaves open must not swallow what code appends."""
    opened = ""
    for fence in filter(None, map(_FENCE.fullmatch, text.splitlines())):
        if not opened:
            opened = fence[1]
        elif fence[1].startswith(opened) and not fence[2].strip():
            opened = ""
    return f"{text}\n{opened}" if opened else text


def note_in(answer: str) -> str:
    """The note that a model wrote, without the words or the code fence that it puts around it."""
    start = found.start() if (found := _NOTE_START.search(answer)) else 0
    note = answer[start:].rsplit("\n```", 1)[0] if "```" in answer[:start] else answer[start:]
    return f"{note.strip()}\n"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
