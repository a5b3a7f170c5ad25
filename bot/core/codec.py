"""Typed values to JSON and back. Stored values keep opening as long as new fields have defaults."""

from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")


@cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def dump(kind: Any, value: object) -> str:
    return adapter(kind).dump_json(value).decode()


def load(kind: type[T], text: str) -> T:
    value: T = adapter(kind).validate_json(text)
    return value
