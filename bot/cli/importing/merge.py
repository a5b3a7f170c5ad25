"""Add imported text to a note. Nothing is removed, and nothing is added twice."""

import re
from collections.abc import Iterator, Mapping

from bot.vault.markdown.document import from_text
from bot.vault.markdown.outline import sections

_FENCE = re.compile(r"[ \t]*+(`{3,}+(?![^`]*`)|~{3,}+)")
_NEW_BLOCK = re.compile(r"[-*+] |\d+[.)] |#+ ")
_PROPERTIES = re.compile(r"\A---\n((?:[\w-]++:.*\n(?:[ \t-]+(?!-\n|\n).*\n)*+)++)---\n")
_ENTRY_DIVIDER = re.compile(r"^[ \t]*+§[ \t]*+$", re.MULTILINE)


def as_bullets(text: str) -> str:
    """Hermes divides its entries by a line that holds only §. Kala keeps one bullet for each."""
    entries = filter(None, map(str.strip, _ENTRY_DIVIDER.split(text)))
    return "".join("- " + entry.removeprefix("- ").replace("\n", "\n  ") + "\n" for entry in entries)


def without_properties(text: str) -> str:
    return _PROPERTIES.sub("", text)


def appended(note: str, incoming: str) -> str:
    return _joined(note, _new_in(incoming, note)) if note.strip() else incoming


def merged_soul(soul: str, incoming: str, origin: str, team: Mapping[str, str]) -> str:
    """The imported prose goes above the team table, which is added if there is none."""
    new = _new_in(incoming, soul)
    if not new:
        return soul
    if (heading := f"## From {origin}") not in soul:
        new = f"{heading}\n\n{new}"
    lines = re.findall(".*\n?", soul)
    starts = _section_starts(soul)
    cut = min(starts.values(), default=len(lines))
    if team and "team" not in starts | _section_starts(new):
        rows = "".join(f"| {name} | {domain.replace('|', '/')} |\n" for name, domain in team.items())
        new = _joined(new, f"## Your Team\n\n| Agent | Domain |\n|---|---|\n{rows}")
    return _joined(_joined("".join(lines[:cut]), new), "".join(lines[cut:]))


def _section_starts(soul: str) -> dict[str, int]:
    """The line index at which the team table and the dispatch rules first start."""
    lines = from_text("", soul).lines
    found = (section for section in reversed(sections(lines)) if section.topic in ("team", "dispatch"))
    return {section.topic: lines[section.start].number - 1 for section in found}


def _new_in(incoming: str, note: str) -> str:
    """The blocks of `incoming` that the note lacks. Properties mean nothing in mid-note, so they become a comment."""
    held = {"", *map(_gist, note.split("\n"))}
    parts = blocks(_PROPERTIES.sub(r"%%\n\1%%\n\n", incoming))
    new = "".join(block for block in parts if not held.issuperset(map(_gist, block.split("\n"))))
    return new.strip("\n") + "\n" if new else ""


def blocks(text: str) -> Iterator[str]:
    """Paragraphs, headings and list items, each with the blank lines after it. Code and comments stay whole."""
    block: list[str] = []
    closer = ""
    for line in text.split("\n"):
        if block and not closer and line[:1].strip() and (not block[-1].strip() or _NEW_BLOCK.match(line)):
            yield "".join(block)
            block = []
        block.append(f"{line}\n")
        closer = _open_after(line, closer)
    yield "".join(block).rstrip("\n") + (f"\n{closer}\n" if closer else "\n")  # or it would swallow what follows


def _open_after(line: str, closer: str) -> str:
    """The marker that will end the code or comment which is open after this line."""
    fence = _FENCE.match(line)
    if closer.startswith(("`", "~")):
        return "" if fence and fence[1] == line.strip() and fence[1].startswith(closer) else closer
    if closer:
        return "" if closer in line else closer
    if line.strip() == "%%":
        return "%%"
    return fence[1] if fence else "-->" if line.startswith("<!--") and "-->" not in line else ""


def _gist(line: str) -> str:
    return " ".join(line.split()).removeprefix("- ")


def _joined(first: str, second: str) -> str:
    if not (first.strip() and second):
        return first + second
    return first + "\n" * max(0, 2 - (len(first) - len(first.rstrip("\n")))) + second
