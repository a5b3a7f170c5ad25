"""What the profiles share: the official clients' request types, and reasoning that counts within a reply's cap."""

import json
from dataclasses import replace
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from tests.fakes.fake_llm import Handler

THOUGHT = "Let me think about that."
_TYPES = {
    "chat": ("openai.types.chat.completion_create_params", "CompletionCreateParamsStreaming"),
    "responses": ("openai.types.responses.response_create_params", "ResponseCreateParamsStreaming"),
    "messages": ("anthropic.types.message_create_params", "MessageCreateParamsStreaming"),
}
_EFFORT_SHARES = {"none": 0, "minimal": 0.1, "low": 0.25}


@cache
def validator(api):
    """For the request type of an official client. Importing one takes seconds."""
    from jsonschema import Draft202012Validator
    from pydantic import TypeAdapter

    module, name = _TYPES[api]
    # Only Anthropic refuses unknown fields at every depth.
    config = {"arbitrary_types_allowed": True, "extra": "forbid" if api == "messages" else "ignore"}
    request = getattr(import_module(module), name)
    # As a JSON schema, since pydantic itself checks an Iterable field only when it is read.
    return Draft202012Validator(TypeAdapter(list[request], config=config).json_schema())


def type_errors(api, body):
    for error in validator(api).iter_errors([body | {"stream": True}]):
        path = ".".join(map(str, list(error.absolute_path)[1:]))
        yield f"Invalid value at '{path}': {error.message[-300:]}"


def unknown_fields(api, body):
    return sorted(body.keys() - validator(api).schema["$defs"][_TYPES[api][1]]["properties"].keys())


@cache
def model_map():
    """litellm's facts about models, read without the cost of importing it."""
    folder = Path(find_spec("litellm").origin).parent
    return json.loads((folder / "model_prices_and_context_window_backup.json").read_text())


def cap_of(body):
    return body.get("max_tokens") or body.get("max_completion_tokens") or body.get("max_output_tokens")


class Strict(Handler):
    """A profile yields its `objections` in the order that it checks them, and the first is sent."""

    base_path = "/v1"
    thinks = True

    def objection(self, body):
        return next(self.objections(body), None)

    def objections(self, body):
        raise NotImplementedError

    def effort(self, body):
        if (body.get("thinking") or {}).get("type") == "disabled":
            return "none"
        return body.get("reasoning_effort") or (body.get("reasoning") or body.get("output_config") or {}).get("effort")

    def thought_tokens(self, body):
        return int(self.server.fake.thought_tokens * _EFFORT_SHARES.get(self.effort(body), 1)) if self.thinks else 0

    def answer(self, request):
        reply, thought, cap = super().answer(request), self.thought_tokens(request.body), cap_of(request.body)
        if reply.status != 200:
            return reply
        if thought:
            reply = replace(reply, reasoning=reply.reasoning or THOUGHT)
        if cap and cap <= thought:
            return replace(reply, text="", tool_calls=(), finish="length")
        return reply.within({"max_tokens": cap - thought}) if cap else reply

    def usage(self, request, reply):
        usage = super().usage(request, reply)
        completion = usage["completion_tokens"] + self.thought_tokens(request.body)
        completion = min(completion, cap_of(request.body) or completion)
        return usage | {"completion_tokens": completion, "total_tokens": usage["prompt_tokens"] + completion}
