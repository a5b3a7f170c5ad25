"""Answers that must fit a JSON Schema."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from bot.core.errors import ToolError
from bot.core.loop import Review
from bot.core.text import shorten

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

MAX_SCHEMA_CHARACTERS = 20_000
MAX_ERRORS = 10
_FENCED = re.compile(r"```(?:json)?\s*\n(.*?)\n\s*```", re.DOTALL)


def check_schema(schema: str) -> None:
    """Raise ToolError unless answers can be checked against this schema, with nothing fetched."""
    from jsonschema import SchemaError
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    if len(schema) > MAX_SCHEMA_CHARACTERS:
        raise ToolError(f"output_schema is over {MAX_SCHEMA_CHARACTERS:,} characters. Simplify it.")
    try:
        validator = _validator(schema)
        validator.check_schema(parsed := json.loads(schema))
        resolver = Registry().resolver_with_root(DRAFT202012.create_resource(parsed))
        for reference in _references(parsed):
            resolver.lookup(reference)
        validator.is_valid(None)
    except SchemaError as error:
        raise ToolError(f"output_schema is not a valid JSON Schema: {shorten(error.message, 300)}") from None
    except Unresolvable as error:
        raise ToolError(f"output_schema has a $ref to {error.ref!r}. A $ref must point inside the schema.") from None
    except RecursionError:
        raise ToolError("output_schema is invalid: it refers to itself without end, or nests too deep.") from None


def parse_answer(answer: str) -> Any:
    """The JSON in an answer, which models like to put in a code fence. Raises ValueError."""
    fenced = _FENCED.search(answer) if not answer.lstrip().startswith(("{", "[", '"')) else None
    return json.loads(fenced[1] if fenced else answer, strict=False, parse_constant=_refuse)


def errors_in(answer: str, schema: str) -> tuple[str, ...]:
    try:
        errors = islice(_validator(schema).iter_errors(parse_answer(answer)), MAX_ERRORS)
        return tuple(f"{error.json_path}: {shorten(error.message, 300)}" for error in errors)
    except (ValueError, RecursionError) as error:
        return (f"not valid JSON: {error}",)


def review_against(schema: str) -> Review:
    def review(answer: str) -> str | None:
        errors = "\n".join(errors_in(answer, schema))
        return f"Your reply doesn't fit the schema:\n{errors}\nReply again, with the JSON only." if errors else None

    return review


def _validator(schema: str) -> "Validator":
    from jsonschema import Draft202012Validator, validators
    from referencing import Registry

    parsed = json.loads(schema)
    names_draft = isinstance(parsed.get("$schema"), str)
    kind = validators.validator_for(parsed, Draft202012Validator) if names_draft else Draft202012Validator
    return kind(parsed, registry=Registry())  # the default registry would fetch a remote $ref


def _references(part: object) -> Iterator[str]:
    if isinstance(part, dict):
        yield from (part[key] for key in ("$ref", "$dynamicRef") if isinstance(part.get(key), str))
        part = list(part.values())
    if isinstance(part, list):
        for inner in part:
            yield from _references(inner)


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a JSON number")
