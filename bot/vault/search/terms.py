"""What the index holds of a note: its words, and marks for its names, its links and who may see it.

A mark starts with `§`, which no word holds, so no note or query can forge one.
"""

import hashlib
import posixpath
import re
from dataclasses import dataclass
from urllib.parse import unquote

from bot.config import layout
from bot.config.layout import fold
from bot.store.search import AnyOf
from bot.vault.markdown import properties
from bot.vault.search.words import count_terms

NAME_WEIGHT = 4
HEADING_WEIGHT = 2
MAX_NAME_CHARS = 300

_TITLE = re.compile(r"\s*+# +(.+)")
_HEADING = re.compile(r"\n#{1,6} +(.+)")
_TAG = re.compile(r"#(?<!\S#)([^\W\d][\w/-]*)")
_WIKILINK = re.compile(r"\[\[([^\[\]|#\n]{1,300}+)")
_MARKDOWN_LINK = re.compile(r"\]\(<?([^()<>#:\n]{1,300}+)")


@dataclass(frozen=True, slots=True)
class Names:
    titles: list[str]
    """Its first heading, its `title` and its aliases."""
    tags: list[str]


def note_terms(path: str, text: str) -> dict[str, int]:
    note = properties.split(text)
    names = names_in(note)
    terms = count_terms(f"{path}\n{text}")
    in_names = count_terms("\n".join([posixpath.splitext(posixpath.basename(path))[0], *names.titles, *names.tags]))
    for weight, found in ((NAME_WEIGHT, in_names), (HEADING_WEIGHT, count_terms("\n".join(_HEADING.findall(text))))):
        for term in found:
            terms[term] = terms.get(term, 0) + weight
    links = [*_WIKILINK.findall(text), *map(unquote, _MARKDOWN_LINK.findall(text))]
    marks = [
        *map(in_name, in_names),
        *map(filed_as, _endings(path)),
        *map(titled, names.titles),
        *map(linking, links),
        *map(within, _areas(path)),
    ]
    return terms | dict.fromkeys(marks, 1)


def names_in(note: properties.ParsedNote) -> Names:
    def listed(*keys: str) -> list[str]:
        values = [note.properties[key] for key in keys if key in note.properties]
        return [name for v in values for name in (v.split(",") if isinstance(v, str) else properties.flatten(v))]

    heading = _TITLE.match(note.body)
    titles = [heading[1] if heading else "", note.text("title"), *listed("aliases", "alias")]
    return Names(
        [title.strip() for title in titles if 0 < len(title.strip()) <= MAX_NAME_CHARS],
        [*listed("tags", "tag"), *_TAG.findall(note.body)],
    )


def in_name(term: str) -> str:
    return f"§n{term}"


def filed_as(name: str) -> str:
    return _mark("f", link_key(name))


def titled(name: str) -> str:
    return _mark("t", link_key(name))


def linking(name: str) -> str:
    return _mark("l", link_key(name))


def links_to(path: str, titles: list[str]) -> AnyOf:
    return tuple(dict.fromkeys(map(linking, [*_endings(path), *titles[:20]])))


def within(area: str) -> str:
    return _mark("a", fold(area))


def link_key(name: str) -> str:
    """One spelling for the ways in which a link may name a note."""
    parts = [part for part in " ".join(fold(name).split()).strip("\\ ").split("/") if part not in ("", ".", "..")]
    return "/".join(parts).removesuffix(".md")


def _endings(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _areas(path: str) -> list[str]:
    if layout.is_under(path, layout.CHATS):
        return ["/".join(path.split("/")[:2])]
    return [layout.SHARED] if layout.is_under(path, layout.SHARED) else []


def _mark(kind: str, text: str) -> str:
    return f"§{kind}{hashlib.blake2b(text.encode(errors='replace'), digest_size=7).hexdigest()}"
