"""A typed function becomes a tool: its schema, and what happens to the arguments that a model writes."""

from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from bot.core.errors import ToolError
from bot.core.tool import parse_arguments, tool


class Line(BaseModel):
    item: str
    count: int = 1


@tool
async def order(
    ctx, table: Annotated[str, Field(description="Its number.")], size: Literal["S", "L"] = "S", lines: list[Line] = ()
):
    """Place an order.
    Ask first."""
    return f"{ctx} {table!r} {size} {[line.item for line in lines]}"


def test_the_signature_is_the_schema_with_nothing_that_a_model_can_do_without():
    spec = order.spec()
    line = {"item": {"type": "string"}, "count": {"type": "integer"}}
    assert (spec.name, spec.description) == ("order", "Place an order. Ask first.")
    assert spec.parameters == {
        "type": "object",
        "required": ["table"],
        "properties": {
            "table": {"type": "string", "description": "Its number."},
            "size": {"type": "string", "enum": ["S", "L"]},
            "lines": {"type": "array", "items": {"type": "object", "required": ["item"], "properties": line}},
        },
    }


async def test_a_number_serves_as_text_and_null_as_the_default():
    assert await order.run("ctx", {"table": 7, "size": None, "lines": [{"item": "kopi"}]}) == "ctx '7' S ['kopi']"


async def test_each_invalid_argument_is_named():
    with pytest.raises(ToolError, match=r"table: Field required; size: .*; lines\.0\.item: Field required"):
        await order.run("ctx", {"size": "XL", "lines": [{}]})


@pytest.mark.parametrize(("text", "arguments"), [("", {}), ('{"text": "two\nlines"}', {"text": "two\nlines"})])
def test_arguments_are_read_as_models_write_them(text, arguments):
    assert parse_arguments(text) == arguments


@pytest.mark.parametrize("text", ['{"path": ', "[1]", "[" * 100_000], ids=["cut off", "a list", "too deep"])
def test_other_arguments_are_sent_back(text):
    with pytest.raises(ToolError, match="Send the call again"):
        parse_arguments(text)
