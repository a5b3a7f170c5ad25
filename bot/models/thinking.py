"""Keeping `<think>` reasoning out of a streamed answer."""

import re

from bot.core.events import Emit, TextArrived, TextRetracted

_TAGS = ("<think>", "</think>", "<thinking>", "</thinking>")
_MARK = re.compile(r"(`{1,20}|~{3,20}|\n|</?think(?:ing)?>)")
_STARTS = "|".join(sorted({tag[:length] for tag in _TAGS for length in range(1, len(tag))}))
_UNFINISHED = re.compile(rf"(?:`+|~+|{_STARTS})\Z")
_LONGEST_MARK = 20


class VisibleText:
    """Passes on what the user should see. Tags count only outside code, and may be split across pieces."""

    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._shown: list[str] = []
        self._lead = ""
        """Leading space isn't shown, but it joins a reply to the cut-off one that it continues."""
        self._sent = 0
        self._held = ""
        self._code = ""
        """The backticks or tildes that opened the code that the text is in."""
        self._thought: list[str] | None = None
        self._has_thought = False

    def feed(self, piece: str) -> None:
        text = self._held + piece
        unfinished = _UNFINISHED.search(text, max(0, len(text) - _LONGEST_MARK))
        cut = unfinished.start() if unfinished else len(text)
        self._held = text[cut:]
        self._read(text[:cut])

    def finish(self, cut_off: bool) -> str:
        self._read(self._held)
        if self._thought and not cut_off and self._mid_sentence():
            self._shown += self._thought  # never closed, so it was prose about the tag
            self._flush()
        return "".join([self._lead, *self._shown] if self._shown and not self._has_thought else self._shown)

    def retract(self) -> None:
        if self._sent:
            self._emit(TextRetracted())
        self._shown, self._sent = [], 0

    def _read(self, text: str) -> None:
        for token in filter(None, _MARK.split(text)):
            tag = token in _TAGS and not self._code
            closing = tag and token[1] == "/"
            if self._thought is not None:
                self._thought.append(token)
                if closing:
                    self._thought = None
            elif tag and not closing:
                self._thought, self._has_thought = [token], True
            elif closing and not self._has_thought and not self._mid_sentence():
                self._has_thought = True
                self.retract()  # some chat templates put the opening tag in the prompt
            else:
                self._show(token)
        self._flush()

    def _show(self, token: str) -> None:
        fenced = len(self._code) >= 3
        if not self._code:
            self._code = token if token.startswith(("`", "~~~")) else ""
        elif token.startswith(self._code) if fenced else token in (self._code, "\n"):
            self._code = ""
        if not self._shown:
            self._lead += token.removesuffix(token.lstrip())
        if token := token if self._shown else token.lstrip():
            self._shown.append(token)

    def _mid_sentence(self) -> bool:
        return bool(self._shown) and self._shown[-1][-1] in " (\"'“*"

    def _flush(self) -> None:
        if text := "".join(self._shown[self._sent :]):
            self._sent = len(self._shown)
            self._emit(TextArrived(text))
