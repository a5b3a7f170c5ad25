"""Links as Obsidian reads them: where they stand in a note, which file each leads to, and how to mend them."""

import json
import posixpath
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Literal
from urllib.parse import quote, unquote

from bot.config.layout import fold, is_note
from bot.core.errors import ToolError

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

Syntax = Literal["wiki", "markdown", "angled"]
"""`[[a b]]`, `[x](a%20b.md)` and `[x](<a b.md>)`."""

_LINK = re.compile(
    r"""
      \[\[(?!\[[^\[\]\n]*+\]\]\])[ \t]*+
      (?P<wiki>(?:[^\[\]|\#\n]|\[[^\[\]|\#\n]*+\]){1,1000}?)
      [ \t]*+\\?(?P<rest>[|\#](?:(?!\[\[)[^\n]){0,2000}?)?\]\]
    | \](?:\(\s*+|(?P<definition>:)[ \t]*+)
      (?: <(?P<angled>[^<>\#\n]{1,1000}+)[^<>\n]{0,1000}+>
        # A target ends before the next `]:`, or a run of those would be read again from each.
        | (?P<markdown>(?:(?!\\?\]:)(?:[^\s()<\#\\]|\\.|\([^\s()\#]*+\))){1,3000}+)
          (?:\#(?:(?!\]:)(?:[^\s()]|\([^\s()]*+\))){0,1000}+)? )
      (?=(?(definition)[ \t]*+(?:["'(]|\r?$)|\s*+["'()]))
    """,
    re.VERBOSE | re.MULTILINE,
)
_DEFINED = re.compile(r"[ >]*+\[[^\^\[\]][^\[\]]*+")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")
_PROPERTIES = re.compile(r"\s*+---[ \t]*+\r?\n(?:.*?\n)??(?:---|\.\.\.)[ \t]*+\r?$", re.DOTALL | re.MULTILINE)
_SINGLE_QUOTED = re.compile(r"(?:: |- |[\[,])[ \t]*+'(?:[^']|'')*+$")
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n|\Z)")
_TICKS = re.compile(r"`+")
_ESCAPE_OR_TICKS = re.compile(r"\\.|(`+)", re.DOTALL)
_CANVAS_FIELD = re.compile(r'("(file|background|text)"\s*+:\s*+)("(?:[^"\\]|\\.)*+")')
_TO_ENCODE = {"markdown": re.compile(r"[\s%()<>#?\\\"|]"), "angled": re.compile(r"[%<>#\\|]")}


@dataclass(frozen=True, slots=True)
class Link:
    start: int
    end: int
    """The span of the file's name or path alone, without the label or the heading."""
    target: str
    syntax: Syntax
    single_quoted: bool = False
    """It lies in a YAML string, where an apostrophe is doubled."""

    def spell(self, target: str) -> str:
        if self.syntax != "wiki":
            target = _TO_ENCODE[self.syntax].sub(lambda found: quote(found[0]), target)
        return target.replace("'", "''") if self.single_quoted else target


class FileNames:
    """A vault's files by name. Letter case is ignored, as in Obsidian."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._named: dict[str, list[str]] = {}
        for path in paths:
            self._named.setdefault(_name(path), []).append(path)

    def after(self, moved: Mapping[str, str]) -> "FileNames":
        names = FileNames(moved.values())
        for name in {*names._named, *map(_name, moved)}:
            names._named.setdefault(name, []).extend(path for path in self._named.get(name, ()) if path not in moved)
        names._named = self._named | names._named
        return names

    def matches(self, target: str, source: str = "", syntax: Syntax = "wiki") -> list[str]:
        """The files that a link in `source` could mean. It leads to the first."""
        return self._matches(target, source, syntax) or self._matches(f"{target}.md", source, syntax)

    def _matches(self, target: str, source: str, syntax: Syntax) -> list[str]:
        if not (namesakes := self._named.get(_name(target))):
            return []
        wanted, beside = fold(target), fold(_beside(source, target))
        if target.startswith(("./", "../", "/")):
            exact = [beside.lstrip("/")]
            found = [path for path in namesakes if fold(path) in exact]
        else:
            exact = [wanted] if syntax == "wiki" else [beside, wanted]
            found = [path for path in namesakes if f"/{fold(path)}".endswith(f"/{wanted}") or fold(path) in exact]
        near = source[: source.rfind("/") + 1]

        def rank(path: str) -> tuple[int, bool, bool, int, str]:
            exactness = exact.index(fold(path)) if fold(path) in exact else len(exact)
            return exactness, not path.startswith(near), not path.endswith(target), len(path), path

        return sorted(found, key=rank)


class Relinker:
    """Rewrites a note so that each link leads to the same file after a move as before it."""

    def __init__(self, before: FileNames, moved: Mapping[str, str], link_format: str) -> None:
        """`moved` gives each file's new path. `link_format` is the vault's: shortest, relative or absolute."""
        self._before, self._after, self._moved, self._format = before, before.after(moved), moved, link_format
        self._names = {_name(path).removesuffix(".md") for pair in moved.items() for path in pair}
        self._words = [re.findall(r"\w+", name) for name in self._names]

    def concerns(self, path: str, text: str) -> bool:
        """A quick test, which never misses a note that `mended` would change."""
        if path in self._moved or not is_note(path):
            return True
        if len(self._words) < 20:  # looking for a few words is quicker than finding the links
            folded = fold(unquote(text) + text if "%" in text else text).replace("\\", "")
            if not any(all(word in folded for word in words) for words in self._words):
                return False
        return any(_name(link.target).removesuffix(".md") in self._names for link in links_in(text))

    def mended(self, path: str, text: str, within: tuple[str, ...] = ()) -> str:
        """`path` is where the note was. If `within` names folders, only links to files in them are mended."""
        if is_note(path):
            return self._markdown(path, text, within)

        def field(found: re.Match[str]) -> str:
            try:
                old = json.loads(found[3], strict=False)
            except ValueError:
                return found[0]
            if found[2] == "text":
                new = self._markdown(path, old, within)
            else:
                file = next(iter(self._before.matches(f"/{old}")), "")
                new = self._moved.get(file, old) if _is_within(file, within) else old
            return found[0] if new == old else found[1] + json.dumps(new, ensure_ascii=False)

        return _CANVAS_FIELD.sub(field, text)

    def _markdown(self, path: str, text: str, within: tuple[str, ...]) -> str:
        stale = [(link, file) for link in links_in(text) if (file := self._lost(link, path, within))]
        code = [edge for span in _code(text) for edge in span] if stale else []
        pieces, position = [], 0
        for link, file in stale:
            if bisect_right(code, link.start) % 2 == 0:
                pieces += [text[position : link.start], link.spell(self._new_target(link, path, file))]
                position = link.end
        return "".join([*pieces, text[position:]])

    def _lost(self, link: Link, source: str, within: tuple[str, ...]) -> str | None:
        """The file that this link led to, if it would no longer be sure to."""
        before = self._before.matches(link.target, source, link.syntax)
        if not before or not _is_within(before[0], within):
            return None
        file, new_source = self._moved.get(before[0], before[0]), self._moved.get(source, source)
        after = self._after.matches(link.target, new_source, link.syntax)
        if (file, new_source) == (before[0], source) and after[:1] == [file] and set(after) <= set(before):
            return None
        if self._is_relative(link, source, before[0]):
            return None if after[:1] == [file] and _leads_from(new_source, link.target, file) else before[0]
        return None if after == [file] else before[0]

    def _is_relative(self, link: Link, source: str, file: str) -> bool:
        """Other programs read a Markdown link only from its note's folder, so one that works that way goes on to."""
        return link.target.startswith(("./", "../")) or (
            link.syntax != "wiki" and self._format != "absolute" and _leads_from(source, link.target, file)
        )

    def _new_target(self, link: Link, source: str, old_file: str) -> str:
        file, new_source = self._moved.get(old_file, old_file), self._moved.get(source, source)
        for target in self._spellings(link, new_source, file, self._is_relative(link, source, old_file)):
            found = self._after.matches(target, new_source, link.syntax)
            is_certain = len(found) == 1 or target in (file, file.removesuffix(".md"))
            if found[:1] == [file] and is_certain and _can_hold(link, target):
                return target
        raise ToolError(f"A link in {source} could not name {file}. Keep #, |, [ and ] out of that path.")

    def _spellings(self, link: Link, source: str, file: str, relative: bool) -> Iterator[str]:
        """Best first: the way that the link was written, and then the vault's way."""
        way = posixpath.relpath(f"/{file}", posixpath.dirname(f"/{source}"))
        dotted = way if way.startswith("../") else f"./{way}"
        if link.target.startswith("/"):
            paths = [f"/{file}"]
        elif relative or self._format == "relative":
            paths = [dotted] if link.target.startswith("./") else [way, dotted]
        elif self._format == "absolute" or "/" in link.target:
            paths = [file]
        else:
            paths = [posixpath.basename(file), file]
        for path in (*paths, dotted, posixpath.basename(file)):
            if is_note(path) and not is_note(link.target):
                yield path[: -len(".md")]
            yield path


def holds_links(path: str) -> bool:
    return path.lower().endswith((".md", ".canvas"))


def links_in(text: str) -> Iterator[Link]:
    """Those in code too, since telling code apart takes far longer."""
    body = _body_start(text)
    syntaxes: tuple[Syntax, ...] = ("wiki", "markdown", "angled")
    for found in _LINK.finditer(text):
        syntax = next(syntax for syntax in syntaxes if found[syntax])
        reach = max(found.start() - 1000, 0)
        ahead = text[max(text.rfind("\n", reach, found.start()) + 1, reach) : found.start()]
        is_escaped = (len(ahead) - len(ahead.rstrip("\\"))) % 2
        if is_escaped or (found["definition"] and not _DEFINED.fullmatch(ahead)):
            continue
        single_quoted = found.start() < body and _SINGLE_QUOTED.search(ahead) is not None
        target = found[syntax].replace("''", "'") if single_quoted else found[syntax]
        if syntax == "wiki":
            yield Link(*found.span(syntax), target, syntax, single_quoted)
        elif "[" in text[reach : found.start()] and not _SCHEME.match(target):
            yield Link(*found.span(syntax), unquote(_ESCAPED.sub(r"\1", target)), syntax, single_quoted)


def _code(text: str) -> Iterator[tuple[int, int]]:
    """The spans of code blocks and inline code, in order."""
    start = _body_start(text)
    body = text[start:]
    if not any(mark in body for mark in ("`", "~~~", "    ", "\t")):
        return
    offsets = list(accumulate(map(len, _LINE.findall(body)), initial=start))
    for token in _parser().parse(body):
        if token.map and token.type in ("fence", "code_block"):
            yield offsets[token.map[0]], offsets[token.map[1]]
        elif token.map and token.type in ("paragraph_open", "heading_open", "tr_open"):
            yield from _inline_code(text, offsets[token.map[0]], offsets[token.map[1]])


def _inline_code(text: str, position: int, end: int) -> Iterator[tuple[int, int]]:
    """A run of backticks opens a span if a later run in its paragraph is just as long."""
    run_ends = defaultdict[int, list[int]](list)
    for run in _TICKS.finditer(text, position, end):
        run_ends[len(run[0])].append(run.end())
    while found := _ESCAPE_OR_TICKS.search(text, position, end):
        position, closers = found.end(), run_ends[len(found[1] or "")]
        if (closer := bisect_right(closers, position)) < len(closers):
            position = closers[closer]
            yield found.start(), position


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table")
    parser.disable(["inline", "text_join", "html_block", "reference"])
    parser.parse("-")  # compiles its rules now, before two threads can share it
    return parser


def _body_start(text: str) -> int:
    return found.end() if (found := _PROPERTIES.match(text)) else 0


def _can_hold(link: Link, target: str) -> bool:
    return link.syntax != "wiki" or [found.target for found in links_in(f"[[{target}]]")] == [target]


def _leads_from(source: str, target: str, file: str) -> bool:
    return not target.startswith("/") and fold(_beside(source, target)) in (fold(file), fold(file).removesuffix(".md"))


def _beside(source: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), target))


def _is_within(path: str, folders: tuple[str, ...]) -> bool:
    return not folders or fold(path).startswith(tuple(f"{fold(folder)}/" for folder in folders))


def _name(path: str) -> str:
    return fold(path.rpartition("/")[2])
