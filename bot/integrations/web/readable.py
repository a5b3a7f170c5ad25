"""A downloaded page as text for a model, with its links. Its cost depends on the page, so run it isolated."""

import codecs
import re
from contextlib import suppress
from urllib.parse import quote, urljoin

from bot.core.decoding import decode
from bot.core.errors import ToolError
from bot.core.text import shorten
from bot.integrations.web.fetch import Download

MAX_HTML_CHARACTERS = 3_000_000
MAX_ARTICLE_TAGS = 20_000
"""Beyond this trafilatura takes many seconds, so the page is only stripped of its menus."""
SHORT_PAGE_CHARACTERS = 3_000
"""Below this, looking for the article would save few tokens and could lose the one line that matters."""
MAX_MENU_LINKS = 30

_UNSEEN = {"script", "style", "template", "svg", "noscript", "iframe", "select"}
_MENUS = {"nav", "footer", "aside"}
_BLOCKS = {"p", "div", "br", "hr", "tr", "table", "ul", "ol", "dt", "dd", "pre", "blockquote", "section", "article"}
_OPENERS = {
    **dict.fromkeys((*_BLOCKS, "header", "main", "form", "figcaption", "summary"), "\n"),
    **{f"h{level}": f"\n{'#' * level} " for level in range(1, 7)},
    "li": "\n- ",
    "td": " | ",
    "th": " | ",
    "button": " ",
}
_BARE_OPENERS = {opener: "\n" if opener.startswith("\n") else " " for opener in _OPENERS.values()}
_DECLARED = re.compile(rb"""<(?:meta|\?xml)[^<>]{0,200}?(?:charset|encoding)\s*=\s*["']?([\w-]{1,40})""", re.I)


def readable(download: Download) -> str:
    text, is_html = _decoded(download)
    if not is_html:
        return text
    page = _page_text(text[:MAX_HTML_CHARACTERS], download.url)
    return page if len(text) <= MAX_HTML_CHARACTERS else f"{page}\n\n[The page is too large, so its end was left out.]"


def visible_text(download: Download) -> str:
    """All that a visitor reads outside the menus, with nothing of the markup: no addresses, bullets or headings."""
    text, is_html = _decoded(download)
    if not is_html:
        return text
    page = _parsed(text[:MAX_HTML_CHARACTERS], _Page(download.url, with_links=False))
    content, menus = ([_BARE_OPENERS.get(piece, piece) for piece in part] for part in (page.content, page.menus))
    return _tidied(content) or _tidied(menus)


def _decoded(download: Download) -> tuple[str, bool]:
    """The text, and whether it is HTML."""
    text = decode(download.body, _declared_codec(download)).text
    if "\0" in text[:2000] or re.match(r"(?:image|audio|video|font)/(?!svg)", download.media_type):
        raise ToolError("That address holds an image, a recording or another binary file, which can't be read as text.")
    looks_like_html = re.match(r"\s*<(?:!doctype html|html|head|body)", text[:1000], re.I)
    return text, "html" in download.media_type or bool(looks_like_html and not download.media_type)


def followable(url: str) -> str:
    """Percent-encode the characters that would end a URL in running text."""
    return quote(url, safe="%/:?#[]@!$&'()*+,;=~|{}^", errors="replace")


def _declared_codec(download: Download) -> str:
    """From the header, or else from the page. As in a browser, Latin-1 and ASCII mean Windows-1252."""
    in_page = (name.decode() for name in _DECLARED.findall(download.body[:4096]))
    for name in (download.charset, *in_page):
        with suppress(LookupError, ValueError):
            codec = codecs.lookup(name).name
            b"a".decode(codec, "replace")  # raises for codecs that aren't for text, such as hex
            if codec not in ("punycode", "unicode-escape", "raw-unicode-escape"):
                return "cp1252" if codec in ("iso8859-1", "ascii") else codec
    return ""


def _parsed(html: str, page: "_Page") -> "_Page":
    from lxml import etree  # type: ignore[import-untyped]

    with suppress(etree.LxmlError):  # keep the text that was parsed before the error
        etree.fromstring(html.encode(errors="replace"), etree.HTMLParser(target=page, encoding="utf-8"))
    return page


def _page_text(html: str, url: str) -> str:
    page = _parsed(html, _Page(url))
    text = _tidied(page.content) or _tidied(page.menus)
    if len(text) > SHORT_PAGE_CHARACTERS and page.tags <= MAX_ARTICLE_TAGS:
        article = _article(html, page)
        text = article if len(article) > len(text) / 3 else text
    if not text:
        return "The page has no text. It may need JavaScript, which the browser toolset runs."
    title = shorten("".join(page.title), 200)
    others = [link for address, link in list(page.links.items())[:500] if f"({address})" not in text][:MAX_MENU_LINKS]
    heading = f"# {title}" if title and title not in text[:300] else ""
    return "\n\n".join(filter(None, (heading, text, f"Other links: {' '.join(others)}" if others else "")))


def _article(html: str, page: "_Page") -> str:
    import trafilatura

    if (tree := trafilatura.load_html(html)) is None:
        return ""
    for anchor in tree.iter("a"):
        anchor.set("href", page.absolute(anchor.get("href", "")))
    with suppress(RecursionError):
        return trafilatura.extract(tree, output_format="markdown", include_links=True, fast=True) or ""
    return ""


def _tidied(pieces: list[str]) -> str:
    lines = (line.removeprefix(" | ").rstrip() for line in "".join(pieces).splitlines())
    return "\n".join(line for line in lines if line.strip(" #-|"))


class _Page:
    """Takes lxml's parser events, and writes the page's visible text in one pass."""

    def __init__(self, url: str, *, with_links: bool = True) -> None:
        self.title: list[str] = []
        self.content: list[str] = []
        self.menus: list[str] = []
        self.links: dict[str, str] = {}
        self.tags = 0
        self._base, self._with_links = url, with_links
        self._outputs = [self.content]
        self._anchor: tuple[int, str] | None = None
        self._preformatted = 0

    def absolute(self, href: str) -> str:
        with suppress(ValueError):
            url = urljoin(self._base, href.strip())
            if href and not href.startswith("#") and url.startswith(("http://", "https://")):
                return followable(url)
        return ""

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.tags += 1
        self._outputs.append(output := self._output_for(tag, attributes))
        if tag in _OPENERS:
            output.append(_OPENERS[tag])
        self._preformatted += tag == "pre"
        if tag == "base":
            self._base = self.absolute(attributes.get("href", "")) or self._base
        elif tag == "a" and self._with_links and (output is self.content or output is self.menus):
            self._anchor = len(output), self.absolute(attributes.get("href", ""))
        elif tag == "img" and self._anchor:
            output.append(attributes.get("alt", ""))

    def end(self, tag: str) -> None:
        output = self._outputs.pop() if len(self._outputs) > 1 else self.content
        self._preformatted -= tag == "pre"
        if tag == "a" and self._anchor:
            (start, address), self._anchor = self._anchor, None
            if address and (label := " ".join("".join(output[start:]).split())):
                output[start:] = [f"[{label}]({address})"]
                self.links.setdefault(address, f"[{shorten(label, 40)}]({address})")
        elif _OPENERS.get(tag, "").startswith("\n"):
            output.append("\n")

    def data(self, text: str) -> None:
        output = self._outputs[-1]
        if not self._preformatted:
            text = re.sub(r"\s+", " ", text)
            text = text.lstrip() if not output or output[-1].endswith(("\n", " ")) else text
        if text:
            output.append(text)

    def close(self) -> None:
        """lxml calls this at the end."""

    def _output_for(self, tag: str, attributes: dict[str, str]) -> list[str]:
        outer = self._outputs[-1]
        if outer is not self.content and outer is not self.menus:
            return outer
        if tag == "title":
            return self.title
        if tag in _UNSEEN or "hidden" in attributes or "display:none" in attributes.get("style", "").replace(" ", ""):
            return []
        return self.menus if tag in _MENUS or attributes.get("role") == "navigation" else outer
