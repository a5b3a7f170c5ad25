"""Markdown as styled text."""

from bot.core.markup import storable
from bot.telegram.text import Span, Text


def render(markdown: str, speaker: str = "") -> Text:
    if not speaker:
        return Text(storable(markdown))
    return Text(f"{speaker}\n{storable(markdown)}", (Span("bold", 0, len(speaker)),))
