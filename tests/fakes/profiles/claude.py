"""Anthropic's Messages API as of Claude 5.5, whose thinking blocks are bound to their conversation."""

import hashlib
import json

from tests.fakes.fake_anthropic import SIGNATURE, AnthropicHandler, blocks
from tests.fakes.profiles.strict import Strict, type_errors


class Claude(Strict, AnthropicHandler):
    base_path = ""

    def objections(self, body):
        yield from type_errors("messages", body)
        if malformed := AnthropicHandler.objection(self, body):
            yield malformed
        if body["messages"][-1]["role"] != "user":
            yield "This model does not support assistant message prefill. End with a user message."
        for index, tool in enumerate(body.get("tools") or ()):
            if {"anyOf", "oneOf", "allOf"} & tool["input_schema"].keys():
                yield f"tools.{index}.custom.input_schema: does not support oneOf, allOf, or anyOf at the top level"
        for index, message in enumerate(body["messages"]):
            for place, block in enumerate(blocks(message)):
                before = body | {"messages": body["messages"][:index]}
                if block["type"] == "thinking" and block["signature"] != self.signature(before):
                    yield (
                        f"messages.{index}.content.{place}: Invalid `signature` in `thinking` block. "
                        "The block is bound to a different conversation."
                    )

    def signature(self, body):
        """Covers the system prompt, the tools and the messages so far, but not where they are marked for the cache."""
        system = blocks({"content": body.get("system") or []})
        said = [block for message in body["messages"] for block in blocks(message) if block["type"] != "thinking"]
        bound = [item | {"cache_control": None} for item in [*system, *(body.get("tools") or ()), *said]]
        return SIGNATURE + hashlib.sha256(json.dumps(bound, sort_keys=True).encode()).hexdigest()

    def seen(self, body):
        system = [{"role": "system", "content": body["system"]}] if body.get("system") else []
        messages = [each for message in body["messages"] for each in _as_chat(message)]
        return {"messages": system + messages, "tools": [{"function": tool} for tool in body.get("tools") or ()]}

    def events(self, request, reply, usage):
        events = super().events(request, reply, usage)
        yield next(events)
        yield from [{"type": "ping"}] * self.server.fake.keep_alives
        yield from events


def _as_chat(message):
    for block in blocks(message):
        if block["type"] == "text":
            yield {"role": message["role"], "content": block["text"]}
        elif block["type"] == "tool_result":
            yield {"role": "tool", "tool_call_id": block["tool_use_id"], "content": block.get("content")}
        elif block["type"] == "tool_use":
            function = {"name": block["name"], "arguments": json.dumps(block["input"])}
            yield {"role": "assistant", "tool_calls": [{"id": block["id"], "type": "function", "function": function}]}
