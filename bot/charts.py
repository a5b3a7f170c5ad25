"""Bar charts as PNG, sized for a phone. Pillow draws them, at a fraction of the memory that matplotlib takes."""

import io
import math
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PIL import Image, ImageDraw, ImageFont

WIDTH = 1080
MARGIN = 48
TITLE, HEADING, TEXT, SMALL = 48, 36, 30, 25
BAR = 38
COLUMN_HEIGHT = 300
INK, FAINT, RULE = "#1c2330", "#5d6675", "#c9ced6"
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
"""Okabe and Ito's, which stay distinct with colour blindness."""

_RIGHT = WIDTH - MARGIN
_ASCII = str.maketrans({"×": "x", "·": "|", "–": "-", "—": "-", "≥": ">=", "≤": "<=", "’": "'", "“": '"', "”": '"'})


def compact(value: float) -> str:
    """Three significant digits: 0.25, 980, 12.3k, 4.5M."""
    rounded = float(f"{value:.3g}")
    size, suffix = next((unit for unit in ((1e9, "B"), (1e6, "M"), (1e3, "k")) if rounded >= unit[0]), (1, ""))
    return f"{rounded / size:g}{suffix}"


@dataclass(frozen=True, slots=True)
class Series:
    name: str
    values: Sequence[float | None]
    """One for each category, none of them negative. None is unknown: no bar, and a question mark."""
    labels: Sequence[str] = ()
    """Shown in place of the formatted values."""


@dataclass(frozen=True, slots=True)
class Panel:
    """Bars on one scale that starts at zero, grouped by category."""

    title: str
    categories: Sequence[str]
    series: Sequence[Series]
    vertical: bool = False
    """Suits many short categories, such as days. Labels that would collide are left out."""
    format: Callable[[float], str] = compact


def draw(title: str, panels: Sequence[Panel], footnote: str = "") -> bytes:
    """The panels one below another. Series of one name share a colour, and several names get a legend."""
    names = list(dict.fromkeys(series.name for panel in panels for series in panel.series))
    colours = {name: COLOURS[index % len(COLOURS)] for index, name in enumerate(names)}
    page = _Page()
    page.paragraph(title, TITLE, INK)
    if len(names) > 1:
        _legend(page, colours)
    for panel in panels:
        page.y += 36
        page.paragraph(panel.title, HEADING, INK)
        page.y += 12
        if panel.categories and panel.series:
            (_columns if panel.vertical else _rows)(page, panel, _bars(panel, colours))
    if footnote:
        page.y += 24
        page.paragraph(footnote, SMALL, FAINT)
    return page.png()


@dataclass(frozen=True, slots=True)
class _Bar:
    share: float
    label: str
    colour: str
    unknown: bool


class _Page:
    """Collects strokes from top to bottom, since the height is known only at the end."""

    def __init__(self) -> None:
        self.y: float = MARGIN
        self._strokes: list[Callable[[ImageDraw.ImageDraw], object]] = []
        sizes = (TITLE, HEADING, TEXT, SMALL)
        self._ascii_only = False
        try:
            self._fonts: dict[int, ImageFont.FreeTypeFont | ImageFont.ImageFont]
            self._fonts = {size: ImageFont.truetype("DejaVuSans.ttf", size) for size in sizes}
        except OSError:
            self._fonts, self._ascii_only = {size: ImageFont.load_default(size) for size in sizes}, True

    def width(self, text: str, size: int) -> float:
        return self._fonts[size].getlength(self._printable(text))

    def fit(self, text: str, size: int, room: float) -> str:
        """Shortened in the middle, because long names tend to differ at their ends."""
        keep, shown = min(len(text), 120), text[:121]
        while keep > 2 and self.width(shown, size) > room:
            keep -= 1
            shown = f"{text[: keep // 2]}…{text[-(keep - keep // 2) :]}"
        return shown

    def text(self, x: float, y: float, text: str, size: int, anchor: str, colour: str = INK) -> None:
        self._strokes.append(lambda pen: pen.text((x, y), self._printable(text), colour, self._fonts[size], anchor))

    def box(self, left: float, top: float, right: float, bottom: float, colour: str) -> None:
        self._strokes.append(lambda pen: pen.rectangle((left, top, right, bottom), colour))

    def paragraph(self, text: str, size: int, colour: str) -> None:
        for source in text.splitlines():
            lines: list[str] = []
            for word in source.split():
                if lines and self.width(f"{lines[-1]} {word}", size) <= _RIGHT - MARGIN:
                    lines[-1] += f" {word}"
                else:
                    lines.append(self.fit(word, size, _RIGHT - MARGIN))
            for line in lines:
                self.text(MARGIN, self.y, line, size, "la", colour)
                self.y += size * 1.3

    def png(self) -> bytes:
        image = Image.new("RGB", (WIDTH, round(self.y + MARGIN)), "white")
        pen = ImageDraw.Draw(image)
        for stroke in self._strokes:
            stroke(pen)
        image.save(file := io.BytesIO(), "PNG")
        return file.getvalue()

    def _printable(self, text: str) -> str:
        line = " ".join(text.split())
        if not self._ascii_only:
            return line
        letters = unicodedata.normalize("NFKD", line.translate(_ASCII))
        return "".join(c for c in letters if not unicodedata.combining(c)).encode("ascii", "replace").decode()


def _bars(panel: Panel, colours: dict[str, str]) -> list[tuple[_Bar, ...]]:
    """For each category, its bar of each series."""
    top = max((value or 0 for series in panel.series for value in series.values), default=0) or 1
    rows = []
    for series in panel.series:
        labels = series.labels or ["?" if value is None else panel.format(value) for value in series.values]
        pairs = zip(series.values, labels, strict=True)
        colour = colours[series.name]
        rows.append([_Bar(max(value or 0, 0) / top, label, colour, value is None) for value, label in pairs])
    return list(zip(*rows, strict=True))


def _legend(page: _Page, colours: dict[str, str]) -> None:
    x: float = MARGIN
    page.y += 12
    for name, colour in colours.items():
        shown = page.fit(name, TEXT, _RIGHT - MARGIN - 40)
        if x > MARGIN and x + 40 + page.width(shown, TEXT) > _RIGHT:
            x, page.y = MARGIN, page.y + BAR + 6
        page.box(x, page.y + 5, x + 28, page.y + 33, colour)
        page.text(x + 40, page.y + BAR / 2, shown, TEXT, "lm")
        x += 76 + page.width(shown, TEXT)
    page.y += BAR


def _rows(page: _Page, panel: Panel, groups: list[tuple[_Bar, ...]]) -> None:
    names = [page.fit(name, TEXT, WIDTH * 0.36) for name in panel.categories]
    axis = MARGIN + max(page.width(name, TEXT) for name in names) + 18
    room = max(_RIGHT - axis - 12 - max(page.width(bar.label, TEXT) for group in groups for bar in group), 100)
    top = page.y
    for name, group in zip(names, groups, strict=True):
        page.y += 7
        page.text(axis - 18, page.y + len(group) * BAR / 2, name, TEXT, "rm")
        for bar in group:
            end = axis + math.ceil(bar.share * room)
            if bar.share:
                page.box(axis, page.y + 2, end, page.y + BAR - 2, bar.colour)
            page.text(end + 12, page.y + BAR / 2, bar.label, TEXT, "lm")
            page.y += BAR
        page.y += 7
    page.box(axis - 2, top, axis - 1, page.y, RULE)


def _columns(page: _Page, panel: Panel, groups: list[tuple[_Bar, ...]]) -> None:
    slot = (_RIGHT - MARGIN) / len(groups)
    thickness = min(slot * 0.8 / len(panel.series), 140)
    base = page.y + SMALL + 10 + COLUMN_HEIGHT
    placed = [
        (MARGIN + (index + 0.5) * slot + (place - (len(group) - 1) / 2) * thickness, bar)
        for index, group in enumerate(groups)
        for place, bar in enumerate(group)
    ]
    taken: list[tuple[float, float, float]] = []  # from x to x, and the top of what stands there
    for x, bar in sorted(placed, key=lambda each: -each[1].share):
        top, half = base - math.ceil(bar.share * COLUMN_HEIGHT), page.width(bar.label, SMALL) / 2 + 2
        centre = min(max(x, half), WIDTH - half)
        if bar.share:
            page.box(x - thickness / 2, top, x + max(thickness / 2 - 2, -thickness / 2), base, bar.colour)
        collides = any(left < centre + half and centre - half < right and y < top - 6 for left, right, y in taken)
        if bar.unknown or not collides:  # without its mark, an unknown value would read as zero
            page.text(centre, top - 8, bar.label, SMALL, "ms")
            taken.append((centre - half, centre + half, top - 8 - SMALL))
        taken.append((x - thickness / 2, x + thickness / 2, top))
    page.box(MARGIN, base, _RIGHT, base + 1, RULE)
    _name_columns(page, panel.categories, slot, base + 10)
    page.y = base + 16 + SMALL


def _name_columns(page: _Page, categories: Sequence[str], slot: float, y: float) -> None:
    """Every name if they fit, or else every few, counted back from the last."""
    names = [page.fit(name, SMALL, max(slot - 16, 120)) for name in categories]
    every = math.ceil((max(page.width(name, SMALL) for name in names) + 16) / slot)
    for index in range(len(names) - 1, -1, -every):
        page.text(MARGIN + (index + 0.5) * slot, y, names[index], SMALL, "ma", FAINT)
