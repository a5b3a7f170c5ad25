"""The text of a PPTX file."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from pptx import Presentation
from pptx.shapes.group import GroupShape

from bot.integrations.documents.cell_formats import shown
from bot.integrations.documents.limits import Unreadable, check_archive, explaining_damage, within_limit
from bot.integrations.documents.workbook import table_row
from bot.locale import msg


def slides_text(content: bytes) -> str:
    with explaining_damage("PPTX"):
        check_archive(content)
        slides = [_slide(slide) for slide in Presentation(io.BytesIO(content)).slides]
    if not any(slides):
        raise Unreadable(msg("has no text, at most images. Send those as photos."))
    within_limit(sum(map(len, slides)))
    return "\n\n".join(f"[Slide {number}]\n{text}".strip() for number, text in enumerate(slides, 1))


def _slide(slide: Any) -> str:
    lines = list(_lines(slide.shapes))
    notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    if notes is not None and notes.text.strip():
        lines.append(f"[Notes] {notes.text}")
    return "\n".join(line.strip() for line in lines if line.strip()).replace("\v", "\n")


def _lines(shapes: Iterable[Any]) -> Iterator[str]:
    for shape in shapes:
        if isinstance(shape, GroupShape):
            yield from _lines(shape.shapes)
        elif shape.has_text_frame:
            yield shape.text_frame.text
        elif getattr(shape, "has_table", False):
            yield from (table_row(cell.text for cell in row.cells) for row in shape.table.rows)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart)


def _chart(chart: Any) -> Iterator[str]:
    try:
        for plot in chart.plots:
            yield table_row(["[Chart]", *plot.categories])
            for series in plot.series:
                yield table_row([series.name, *(shown(value, "General") for value in series.values)])
    except (ValueError, NotImplementedError):
        yield "[A chart of a kind that can't be read]"
