"""The providers that speak OpenAI's chat format, each with rules of its own."""

import itertools
import json
import math
import re
import time
import uuid
from dataclasses import replace

from tests.fakes.fake_llm import Comment, Refusal, message_text
from tests.fakes.profiles.strict import Strict, cap_of, type_errors, unknown_fields

GEMINI_SIGNATURE = "c2lnbmVkIGJ5IEdlbWluaQ" * 90
_GEMINI_PLACEHOLDERS = ("skip_thought_signature_validator", "context_engineering_is_the_way_to_go")
_MESSAGE_FIELDS = {"role", "content", "name", "tool_calls", "tool_call_id"}


def calls_in(body):
    return [call for message in body["messages"] for call in message.get("tool_calls") or ()]


def extra_fields(message):
    """Those that other providers have added to a message, its calls or its parts."""
    parts = message["content"] if isinstance(message.get("content"), list) else []
    inner = {key for item in [*parts, *(message.get("tool_calls") or ())] for key in item}
    return sorted((message.keys() - _MESSAGE_FIELDS) | (inner & {"extra_content", "cache_control"}))


def deltas_of(event):
    return [choice["delta"] for choice in event["choices"]] if isinstance(event, dict) else []


class Compatible(Strict):
    """The format itself: the `openai` package's types, and a result for each tool call."""

    thinks = False
    reasoning_field = "reasoning_content"
    """Where a stream shows the model's reasoning, if it does."""

    def completes(self, path):
        return path == f"{self.base_path}/chat/completions"

    def error_body(self, status, message):
        kind = "invalid_request_error" if status < 500 else "server_error"
        return {"error": {"message": message, "type": kind, "param": None, "code": None}}

    def objections(self, body):
        yield from type_errors("chat", body)
        if body.get("tools") == []:
            yield "Invalid 'tools': empty array. Expected an array with minimum length 1."
        for tool in body.get("tools") or ():
            if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", tool["function"]["name"]):
                yield "Invalid 'tools[].function.name': string does not match pattern '^[a-zA-Z0-9_-]+$'."
        unanswered = set()
        for message in [*body["messages"], {"role": "user"}]:
            if message["role"] == "tool":
                if message["tool_call_id"] not in unanswered:
                    yield "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'."
                unanswered.discard(message["tool_call_id"])
            elif unanswered:
                yield "An assistant message with 'tool_calls' must be followed by a tool message for each call."
            else:
                unanswered = {call["id"] for call in message.get("tool_calls") or ()}

    def events(self, request, reply, usage):
        for event in super().events(request, reply, usage):
            for delta in deltas_of(event):
                if (thought := delta.pop("reasoning_content", None)) and self.reasoning_field:
                    delta[self.reasoning_field] = thought
            yield event


class DeepSeek(Compatible):
    thinks = True

    def objections(self, body):
        yield from super().objections(body)
        spoken = [message for message in body["messages"] if message["role"] == "assistant"]
        lacking = any(message.get("reasoning_content") is None for message in spoken)
        if lacking and body.get("tools") and self.effort(body) != "none":
            text = "The `reasoning_content` in the thinking mode must be passed back to the API."
            yield Refusal(text, fields={"code": "invalid_request_error"})


class Groq(Compatible):
    base_path, thinks, reasoning_field = "/openai/v1", True, "reasoning"

    def objections(self, body):
        yield from super().objections(body)
        for index, message in enumerate(body["messages"]):
            for name in set(extra_fields(message)) - {"reasoning"}:
                where = f"'messages.{index}' : for 'role:{message['role']}'"
                yield f"{where} this must be satisfied[('messages.{index}' : property '{name}' is unsupported)]"
        if body.get("reasoning_effort") not in (None, "low", "medium", "high"):
            yield "`reasoning_effort` must be one of `low`, `medium`, or `high`"
        yield from self._over_the_rate(body)

    def _over_the_rate(self, body):
        """The cap that a request asks for counts as if it were spent."""
        fake, now = self.server.fake, time.monotonic()
        limit, requested = fake.tokens_per_minute, int(self.headers["Content-Length"]) // 4 + 1 + (cap_of(body) or 0)
        scope = f"model `{body['model']}` in organization `org_0` service tier `on_demand` on tokens per minute (TPM)"
        fields = {"type": "tokens", "code": "rate_limit_exceeded"}
        if requested > limit:
            advice = "please reduce your message size and try again."
            yield Refusal(f"Request too large for {scope}: Limit {limit}, Requested {requested}, {advice}", 413, fields)
        used = 0
        for (then, tokens), (later, _) in itertools.pairwise([*fake.spent, (now, 0)]):
            used = max(0, used + tokens - (later - then) * limit / fake.minute)  # the allowance refills steadily
        if used + requested > limit:
            wait = (used + requested - limit) * fake.minute / limit
            counts = f"Limit {limit}, Used {used:.0f}, Requested {requested}"
            text = f"Rate limit reached for {scope}: {counts}. Please try again in {wait:.2f}s."
            yield Refusal(text, 429, fields, retry_after=math.ceil(wait))

    def usage(self, request, reply):
        usage = super().usage(request, reply)
        self.server.fake.spent.append((time.monotonic(), usage["total_tokens"]))
        return usage

    def events(self, request, reply, usage):
        unknown = [call.name for call in reply.tool_calls if call.name not in request.tool_names]
        if not unknown:
            return super().events(request, reply, usage)
        text = f"Tool call validation failed: attempted to call tool '{unknown[0]}' which was not in request.tools"
        return [
            {"error": {"message": text, "type": "invalid_request_error", "code": "tool_use_failed", "status_code": 400}}
        ]


class Mistral(Compatible):
    def error_body(self, status, message):
        return {"object": "error", "message": message, "type": "invalid_request_error", "param": None, "code": None}

    def objections(self, body):
        yield from super().objections(body)
        places = [["body", name] for name in (*unknown_fields("chat", body), "max_completion_tokens") if name in body]
        for index, message in enumerate(body["messages"]):
            places += [["body", "messages", index, message["role"], name] for name in extra_fields(message)]
        if places:
            detail = [
                {"type": "extra_forbidden", "loc": loc, "msg": "Extra inputs are not permitted"} for loc in places
            ]
            yield Refusal({"detail": detail}, 422)
        for call in calls_in(body):
            if not re.fullmatch("[a-zA-Z0-9]{9}", call["id"]):
                yield f"Tool call id was {call['id']} but must be a-z, A-Z, 0-9, with a length of 9."
        roles = [message["role"] for message in body["messages"]]
        for before, role in itertools.pairwise(roles):
            if (before, role) in (("tool", "user"), ("tool", "system"), ("assistant", "system")):
                yield f"Unexpected role '{role}' after role '{before}'"
        if roles[-1] not in ("user", "tool"):
            yield f"Expected last role User or Tool (or Assistant with prefix True) for serving but got {roles[-1]}"
        for message in body["messages"]:
            if message["role"] == "assistant" and not (message.get("content") or message.get("tool_calls")):
                yield "Assistant message must have either content or tool_calls, but not none."

    def answer(self, request):
        reply = super().answer(request)
        return replace(reply, tool_calls=[replace(call, id=uuid.uuid4().hex[:9]) for call in reply.tool_calls])


class Gemini(Compatible):
    """Google's OpenAI-compatible endpoint."""

    base_path, thinks, reasoning_field = "/v1beta/openai", True, None

    def error_body(self, status, message):
        kind = {400: "INVALID_ARGUMENT", 429: "RESOURCE_EXHAUSTED"}.get(status, "UNAVAILABLE")
        return [{"error": {"code": status, "message": message, "status": kind}}]

    def objections(self, body):
        yield from super().objections(body)
        for name in set(unknown_fields("chat", body)) - {"extra_body"}:
            yield f'Invalid JSON payload received. Unknown name "{name}": Cannot find field.'
        for index, tool in enumerate(body.get("tools") or ()):
            place = f"GenerateContentRequest.tools[0].function_declarations[{index}].parameters"
            yield from _schema_faults(tool["function"].get("parameters") or {}, place)
        # Only the current turn is checked, and of parallel calls only the first.
        for message in itertools.takewhile(lambda message: message["role"] != "user", reversed(body["messages"])):
            for call in (message.get("tool_calls") or ())[:1]:
                signature = call.get("extra_content", {}).get("google", {}).get("thought_signature")
                if not signature:
                    yield (
                        "Function call is missing a thought_signature in functionCall parts. This is required for "
                        f"tools to work correctly. Function call `default_api:{call['function']['name']}`."
                    )
                elif signature not in (GEMINI_SIGNATURE, *_GEMINI_PLACEHOLDERS):
                    yield "Corrupted thought signature."

    def events(self, request, reply, usage):
        """Calls come whole and with no index, and the finish is "stop" even after them."""
        calls = [call.to_json() for call in reply.tool_calls]
        for first in calls[:1]:
            first["extra_content"] = {"google": {"thought_signature": GEMINI_SIGNATURE}}
        for event in super().events(request, replace(reply, tool_calls=()), usage):
            if calls and deltas_of(event) and event["choices"][0]["finish_reason"]:
                event["choices"][0]["delta"] = {"role": "assistant", "tool_calls": calls}
            yield event


def _schema_faults(schema, place):
    if schema.get("type") == "array" and "items" not in schema:
        yield f"* {place}.items: missing field."
    if schema.get("type") == "object" and not schema.get("properties"):
        yield f"* {place}.properties: should be non-empty for OBJECT type."
    for name, inner in schema.get("properties", {}).items():
        yield from _schema_faults(inner, f"{place}.properties[{name}]")
    if "items" in schema:
        yield from _schema_faults(schema["items"], f"{place}.items")


class OpenRouter(Compatible):
    base_path, thinks, reasoning_field = "/api/v1", True, "reasoning"
    USD_PER_TOKEN, CACHED_SHARE, OWN_KEY_FEE = 2e-6, 0.1, 0.05

    def error_body(self, status, message):
        return {"error": {"code": status, "message": message}}

    def objections(self, body):
        yield from super().objections(body)
        flagged, model = self.server.fake.flagged, body["model"]
        if flagged and any(flagged in message_text(message) for message in body["messages"]):
            text = f'{model} requires moderation on Amazon Bedrock. Your input was flagged for "violence".'
            facts = {"reasons": ["violence"], "flagged_input": flagged, "provider_name": "Amazon Bedrock"}
            yield Refusal(text, 403, {"metadata": facts | {"model_slug": model}})
        if "claude" in model and not all(re.fullmatch("[a-zA-Z0-9_-]+", call["id"]) for call in calls_in(body)):
            raw = json.dumps({"error": {"message": "tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'"}})
            yield Refusal("Provider returned error", fields={"metadata": {"raw": raw, "provider_name": "Anthropic"}})

    def usage(self, request, reply):
        usage, fake = super().usage(request, reply), self.server.fake
        system = message_text(request.messages[0])
        repeated = sum(message_text(each.messages[0]) == system for each in fake.requests) > 1
        caches = "claude" not in request.body["model"] or "cache_control" in json.dumps(request.body)
        cached = len(system) // 4 if repeated and caches else 0
        usd = (usage["total_tokens"] - cached * (1 - self.CACHED_SHARE)) * self.USD_PER_TOKEN
        return usage | {
            "prompt_tokens_details": {"cached_tokens": cached},
            "is_byok": fake.own_key,
            "cost": usd * self.OWN_KEY_FEE if fake.own_key else usd,
            "cost_details": {"upstream_inference_cost": usd},
        }

    def events(self, request, reply, usage):
        yield from [Comment("OPENROUTER PROCESSING")] * self.server.fake.keep_alives
        yield from super().events(request, reply, usage)


class Ollama(Compatible):
    """A prompt that is too long loses its oldest turns and then its beginning, and only the token count shows it."""

    def seen(self, body):
        room = max(0, self.server.fake.window * 4 - len(json.dumps(body.get("tools") or [])))
        system = [message for message in body["messages"] if message["role"] == "system"]
        turns = [message for message in body["messages"] if message["role"] != "system"]
        while len(turns) > 1 and sum(len(message_text(message)) for message in system + turns) > room:
            del turns[0]
        kept = []
        for message in reversed(system + turns):
            text = message_text(message)
            kept.insert(0, message if len(text) <= room else message | {"content": text[len(text) - room :]})
            room = max(0, room - len(text))
        return body | {"messages": kept}

    def usage(self, request, reply):
        usage = super().usage(request, reply)
        prompt = min(len(request.prompt) // 4 + 1, self.server.fake.window)
        return usage | {"prompt_tokens": prompt, "total_tokens": prompt + usage["completion_tokens"]}
