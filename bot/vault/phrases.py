"""Names and lists of phrases, however they are marked up."""

import re
import unicodedata

from bot.vault.properties import Value, flatten

MAX_BARE_WORDS = 10
"""Unquoted text that is longer is a sentence, not a phrase."""

_WIKILINK = re.compile(r"!?\[\[([^\[\]|\n]{1,300}?)(?:\\?\|([^\[\]\n]{0,300}))?\]\]")
_LINK = re.compile(r"\[([^\[\]\n]{1,300})\]\([^()\n]{0,500}\)")
_EMPHASIS = re.compile(r"\*+|`+|==|(?<!\w)_++|(?<!_)_++(?!\w)")
_MARKER = re.compile(
    r"(?:[\s>]*+(?:[-*+–—]\s|[•·▪◦]|-(?=[^\W\d]|[\"“])|\d{1,3}[.)]\s|\[[ xX]\]\s|\[![\w-]+\][+-]?))*+[\s>]*+"
)
_QUOTED = re.compile(
    r"""["“”„«]([^"“”„«»\n]{0,300})["“”»]"""
    r"""|(?<!\w)['‘’](\w(?:[^'‘’\n]|(?<=\w)['’](?=\w)){0,300}+)['’](?!\w)"""
    r"""|`([^`\n]{1,300})`"""
)
_STRUCK = re.compile(r"~~[^~\n]{1,300}~~")
_SEPARATOR = re.compile(r"[,;|·•，、\n]|\s/\s")
_CAPTION = re.compile(r"^[^\W\d][\w ()/-]{0,30}:(?:\s|$)")
_FILLER = {"etc", "dll", "dsb", "dst", "none", "tidak ada", "n/a", "todo"}
_QUOTE = "\ue000"


def unmarked(line: str) -> str:
    """A line without its bullet, number, checkbox or quote mark."""
    return _MARKER.sub("", line, count=1).rstrip()


def plain(text: str) -> str:
    """Text as Obsidian shows it: links as their labels, no emphasis, single spaces."""
    text = _EMPHASIS.sub("", _labels(text)).replace("\u200b", "").replace("\ufeff", "")
    return " ".join(unicodedata.normalize("NFC", text).split())


def link_targets(text: str) -> str:
    """Text with each wikilink replaced by the title of the note that it points to."""
    return _WIKILINK.sub(lambda link: link[1].partition("#")[0].rpartition("/")[2], text)


def has_quotes(text: str) -> bool:
    return _QUOTED.search(text) is not None


def quoted(text: str) -> list[str]:
    return _tidy([found[found.lastindex or 0] for found in _QUOTED.finditer(text)])


def mask_quotes(text: str) -> str:
    """Text of the same length, in which nothing quoted can be taken for punctuation."""
    return _QUOTED.sub(lambda found: _QUOTE * len(found[0]), text)


def phrases(text: str) -> list[str]:
    """The phrases of a list. Remarks around quoted phrases are left out."""
    text = _labels(_STRUCK.sub("", text))
    masked, parts, start = mask_quotes(text), [], 0
    for end, after in [*(separator.span() for separator in _SEPARATOR.finditer(masked)), (len(text), 0)]:
        parts.append((text[start:end], masked[start:end]))
        start = after
    remarks = any(_QUOTE in mask and re.search(r"\w", mask) for _, mask in parts)
    found = []
    for part, mask in parts:
        if _QUOTE in mask:
            found += quoted(part)
        elif not remarks and len(part.split()) <= MAX_BARE_WORDS:
            found += [bare for bare in _tidy([_CAPTION.sub("", plain(part))]) if bare.casefold() not in _FILLER]
    return found


def listed(value: Value) -> tuple[str, ...]:
    """The items of a property, typed as a list or as one line."""
    if isinstance(value, str):
        return unique(phrases(value))
    return unique([item for text in flatten(value) for item in (quoted(text) if text[0] in '“‘"' else _tidy([text]))])


def unique(items: list[str]) -> tuple[str, ...]:
    first: dict[str, str] = {}
    for item in items:
        first.setdefault(item.casefold(), item)
    return tuple(first.values())


def _labels(text: str) -> str:
    return _LINK.sub(r"\1", _WIKILINK.sub(lambda link: link[2] or link[1], text))


def _tidy(items: list[str]) -> list[str]:
    tidied = (plain(item).strip(' "“”[],;').rstrip(".…") for item in items)
    return [item for item in tidied if item.strip("-–—:'")]
