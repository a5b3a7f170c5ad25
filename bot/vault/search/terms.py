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
from bot.core.chat import Requester
from bot.store.search import AnyOf, Match
from bot.vault.markdown import properties
from bot.vault.notes.permissions import folders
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


def note_terms(path: str, text: str, note: properties.ParsedNote) -> dict[str, int]:
    names = names_in(note)
    terms = count_terms(f"{path}\n{text}")
    in_names = count_terms("\n".join([posixpath.splitext(posixpath.basename(path))[0], *names.titles, *names.tags]))
    for weight, found in ((NAME_WEIGHT, in_names), (HEADING_WEIGHT, count_terms("\n".join(_HEADING.findall(text))))):
        for term in found:
            terms[term] = terms.get(term, 0) + weight
    return terms | dict.fromkeys(map(in_name, in_names), 1) | _marks(path, text, names)


def marks(path: str, text: str, note: properties.ParsedNote) -> dict[str, int]:
    """For its names, links and area, without any of its words."""
    return _marks(path, text, names_in(note))


def _marks(path: str, text: str, names: Names) -> dict[str, int]:
    links = [*_WIKILINK.findall(text), *map(unquote, _MARKDOWN_LINK.findall(text))]
    found = [
        *map(filed_as, _endings(path)),
        *map(titled, names.titles),
        *map(linking, links),
        *map(within, filter(None, [area_of(path)])),
    ]
    return dict.fromkeys(found, 1)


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


def scope(requester: Requester) -> Match:
    """What keeps a search to their part of the vault."""
    return [] if requester.trusted else [tuple(map(within, folders(requester)))]


def area_of(path: str) -> str:
    """The chat's folder or the shared one that holds it, folded. The rest of the vault is the empty area."""
    top, *inner = fold(path).split("/", 2)
    if top == fold(layout.CHATS):
        return "/".join([top, *inner[:1]])
    return top if top == fold(layout.SHARED) else ""


def link_key(name: str) -> str:
    """One spelling for the ways in which a link may name a note."""
    parts = [part for part in " ".join(fold(name).split()).strip("\\ ").split("/") if part not in ("", ".", "..")]
    return "/".join(parts).removesuffix(".md")


def _endings(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _mark(kind: str, text: str) -> str:
    return f"§{kind}{hashlib.blake2b(text.encode(errors='replace'), digest_size=7).hexdigest()}"
