"""`make locale`: bring each catalogue in bot/locale/ up to date with the code. An argument starts a new language."""

import ast
import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from babel import Locale
from babel.messages import Catalog, Message
from babel.messages.pofile import read_po, write_po

from bot.locale import FOLDER

MARKERS = ("msg", "tr")
KEPT_HEADERS = ("Language", "Plural-Forms", "MIME-Version", "Content-Type", "Content-Transfer-Encoding")


class UndatedCatalog(Catalog):
    """Dates and versions in the header would make any two changes conflict."""

    @property
    def mime_headers(self):
        return [(name, value) for name, value in super().mime_headers if name in KEPT_HEADERS]


def marked_calls() -> Iterator[tuple[Path, ast.Call]]:
    """Babel's own extractor can't read a `context=` keyword, nor tell a plural from a value."""
    for path in sorted(FOLDER.parent.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call) and node.args and ast.unparse(node.func).rpartition(".")[2] in MARKERS:
                yield path, node


def extract() -> list[Message]:
    found = {}
    for _, call in marked_calls():
        if all(isinstance(argument, ast.Constant) for argument in call.args):
            forms = tuple(argument.value for argument in call.args)
            context = next((each.value.value for each in call.keywords if each.arg == "context"), None)
            found[forms[0], context or ""] = Message(forms if len(forms) > 1 else forms[0], context=context)
    return [found[key] for key in sorted(found)]


def read(path: Path) -> Catalog:
    with path.open(encoding="utf-8-sig") as file:
        return read_po(file)


def render(language: str, messages: list[Message], old: Catalog) -> bytes:
    """The catalogue with these messages and no others, keeping their translations and translators' comments."""
    name = Locale.parse(language).english_name
    new = UndatedCatalog(language, header_comment=f"# Kala in {name}. `make locale` updates this file.", fuzzy=False)
    for message in messages:
        empty = ("",) * new.num_plurals if message.pluralizable else ""
        known = old.get(message.id, message.context)
        if not known or known.pluralizable != message.pluralizable:
            known = Message(message.id)
        entry = new.add(message.id, known.string or empty, context=message.context, user_comments=known.user_comments)
        entry.flags = known.flags & {"fuzzy"}
    write_po(file := BytesIO(), new, width=0, no_location=True)
    return file.getvalue().rstrip() + b"\n"


def main(new_languages: list[str]) -> None:
    messages = extract()
    started = {FOLDER / f"{Locale.parse(code.replace('-', '_'))}.po" for code in new_languages}
    for path in sorted({*FOLDER.glob("*.po"), *started}):
        path.write_bytes(render(path.stem, messages, read(path) if path.exists() else Catalog()))
        missing = sum(not (all(each.string) and each.string) for each in read(path) if each.id)
        print(f"bot/locale/{path.name}: {len(messages)} messages, {missing} to translate")


if __name__ == "__main__":
    main(sys.argv[1:])
