"""A note's body as numbered lines, and the sections that its headings and labels mark."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from bot.core.snapshot import Prose
from bot.vault.markdown.comments import uncommented_lines
from bot.vault.markdown.phrases import displayed, unmarked

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

Kind = Literal["text", "item", "wrapped", "blank", "heading", "underline", "code", "divider"]
Topic = Literal["triggers", "scope", "team", "dispatch", "rules", "other"]

_TOPICS: dict[Topic, str] = {
    "triggers": r"(?:(?:frasa|frase|kata|kalimat) )?(?:trigger(?:s| phrases?| words?| keywords?)?|pemicu)"
    r"|kata kunci(?: pemicu)?|activation phrases",
    "scope": r"scope|domain|cakupan(?: kerja| tugas)?|(?:ruang )?lingkup|bidang",
    "team": r"(?:(?:your|my|our|the|anggota|daftar) )?(?:team|tim(?:mu|ku)?|agents?|agen|roster)"
    r"(?: (?:kamu|anda|saya|kita|kami|members|roster))?",
    "dispatch": r"(?:dispatch|routing|delegation)(?: rules?)?"
    r"|aturan (?:dispatch|routing|rute|delegasi|penugasan|pembagian(?: tugas)?|perutean)",
    "rules": r"rules?|aturan|peraturan",
    "other": r"output(?: format)?|format(?: output| keluaran| jawaban)?|voice(?: and)?(?: tone)?|tone|gaya(?: bahasa)?"
    r"|nada|updated|diperbarui|notes?|catatan",
}
_TOPIC = re.compile("|".join(f"(?P<{topic}>{pattern})" for topic, pattern in _TOPICS.items()))
_TIGHT_HEADING = re.compile(r"\s*+(#{2,6}+(?=\w)|#++(?=\xa0)|#(?=agent? *:))", re.IGNORECASE)
_LABEL = re.compile(r"([^:\"“]{1,60}+)::?(?:\*\*|__|[*_](?=\s|$))?(.*)")
_BOLD_LINE = re.compile(r"\s*+(\*\*|__)[^*_\"“,]{1,60}\1:?\s*+")
_SENTENCE = re.compile(r"[\"“,;|→]|[-=]>|:\s*\S")


class Line(NamedTuple):
    number: int
    text: str
    kind: Kind = "text"
    """`item` starts a list item, and `wrapped` goes on from the line above."""
    level: int = 0
    depth: int = 0
    """How many embeds deep it lies. An embedded line has the number of the embed."""
    private: bool = False
    """It was embedded from outside `Shared/`."""

    @property
    def title(self) -> str:
        return displayed(self.text.strip().strip("#"))

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())


@dataclass(frozen=True, slots=True)
class Section:
    topic: Topic
    start: int
    """The index of its heading or label."""
    end: int
    inline: str
    """What follows the colon on that line."""


def outline(body: str, first: int = 1) -> tuple[Line, ...]:
    numbered = uncommented_lines(body, first)
    texts = [text for _, text in numbered]
    kinds: list[Kind] = ["text" if text.strip() else "blank" for text in texts]
    levels = [0] * len(texts)
    for token in _parser().parse("\n".join(texts).replace("\r", " ")):  # it would count a lone CR as a line
        start, end = token.map or (0, 0)
        if token.type == "list_item_open":
            kinds[start] = "item"
        elif token.type == "paragraph_open":
            kinds[start + 1 : end] = ["wrapped"] * (end - start - 1)
        elif token.type == "fence":
            kinds[start:end] = ["code"] * (end - start)
        elif token.type == "hr":
            kinds[start] = "divider"
        elif token.type == "heading_open" and token.markup[0] == "#":
            kinds[start], levels[start] = "heading", int(token.tag[1])
        elif token.type == "heading_open" and _underlines(texts[start : end - 1], token.markup):
            kinds[start:end], levels[start] = ["heading", "underline"], int(token.tag[1])
        elif token.type == "heading_open":
            kinds[end - 1] = "divider"
    for index, text in enumerate(texts):
        if kinds[index] in ("text", "wrapped") and (tight := _TIGHT_HEADING.match(text)):
            kinds[index], levels[index] = "heading", len(tight[1])
    return tuple(Line(*line, kind, level) for line, kind, level in zip(numbered, kinds, levels, strict=True))


def sections(lines: Sequence[Line]) -> list[Section]:
    """The sections on a topic that Kala knows. They don't overlap."""
    found: list[Section] = []
    index = 0
    while index < len(lines):
        if opened := _opens(lines[index]):
            found.append(Section(opened[0], index, _end(lines, index, opened[1]), opened[1]))
        index = found[-1].end if opened else index + 1
    return found


def prose(lines: Iterable[Line]) -> Prose:
    lines = list(lines)
    trusted = "\n".join(line.text for line in lines).strip()
    shared = "\n".join(line.text for line in lines if not line.private).strip()
    return Prose(trusted, trusted if shared == trusted else shared)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Indented text and text under an <example> tag are still the note's own structure.
    parser = MarkdownIt("commonmark").disable(["inline", "text_join", "code", "html_block", "reference"])
    parser.parse("-")  # compiles its rules now, before two threads can share it
    return parser


def _underlines(texts: list[str], markup: str) -> bool:
    """Markdown makes a heading of any text above `---`, but people also type it there as a divider."""
    return len(texts) == 1 and (markup == "=" or not _SENTENCE.search(texts[0]) or "agen" in texts[0][:4].lower())


def _opens(line: Line) -> tuple[Topic, str] | None:
    """The topic that a heading, or a label such as `**Scope:**`, opens, and the text after its colon."""
    if line.kind not in ("heading", "text", "item", "wrapped"):
        return None
    text = line.text.strip().strip("#") if line.kind == "heading" else unmarked(line.text)
    label = _LABEL.fullmatch(text)
    name, inline = (label[1], label[2].strip()) if label else (text, "")
    in_a_sentence = line.kind == "item" or (line.kind == "wrapped" and not _BOLD_LINE.fullmatch(line.text))
    if len(name) > 80 or (in_a_sentence and not label):
        return None
    words = " ".join(re.findall(r"[^\W\d_]+", re.split(r"\(|/| [-–—] ", name)[0].casefold()))
    topic = _TOPIC.fullmatch(words)
    if not topic or (line.kind != "heading" and name.startswith(('"', "“", "|"))):
        return None
    return next(name for name in _TOPICS if topic[name]), inline


def _end(lines: Sequence[Line], start: int, inline: str) -> int:
    head, filled = lines[start], bool(inline)
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if line.depth < head.depth or (line.depth == head.depth and _ends(head, line, lines[index - 1], filled)):
            return index
        if line.kind == "heading" and _opens(line) and line.depth > head.depth:
            return index
        filled = filled or line.kind not in ("blank", "underline", "divider")
    return len(lines)


def _ends(head: Line, line: Line, above: Line, filled: bool) -> bool:
    if line.kind == "divider":
        return filled
    if line.kind == "heading":
        return head.kind != "heading" or line.level <= head.level or head.level == 1 or bool(_opens(line))
    if head.kind == "heading":
        return line.kind != "item" and bool(_opens(line))
    if _opens(line) or _BOLD_LINE.fullmatch(line.text):
        return True
    if head.kind == "item":
        return line.kind != "blank" and line.indent <= head.indent
    if line.kind == "wrapped":
        return filled and above is head and not above.text.rstrip().endswith((",", ";")) and '"' not in line.text[:3]
    return filled and line.kind in ("text", "code") and above.kind == "blank"
