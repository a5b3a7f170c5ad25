"""A loopback server that speaks Gemini's generateContent format, scripted like FakeLLM. Its base URL is ``root``."""

from tests.fakes.fake_llm import FakeLLM, Handler, words

SIGNATURE = "c2lnbmVkK2J5L3RoZSBmYWtlPz8+"
_STATUSES = {400: "INVALID_ARGUMENT", 429: "RESOURCE_EXHAUSTED"}


class FakeGemini(FakeLLM):
    def handler(self):
        return _Handler


def parts(content, kind):
    """The values of one kind of part. The API takes both spellings of a name."""
    return [value for part in content["parts"] for key, value in part.items() if key.replace("_", "").lower() == kind]


class _Handler(Handler):
    def completes(self, path):
        return path.endswith(":streamGenerateContent")

    def error_body(self, status, message):
        return {"error": {"code": status, "message": message, "status": _STATUSES.get(status, "UNAVAILABLE")}}

    def objection(self, body):
        if "cache_control" in str(body) or "messages" in body:
            return "Invalid JSON payload received. Unknown name"
        unanswered = []
        for content in body["contents"]:
            if content.get("role", "user") not in ("user", "model") or not content["parts"]:
                return "contents: a bad role, or no parts"
            if [response["name"] for response in parts(content, "functionresponse")] != unanswered:
                return "each function call needs its function response in the next turn"
            unanswered = [call["name"] for call in parts(content, "functioncall")]
            if unanswered and not parts(content, "thoughtsignature"):
                return "Function call is missing a thought_signature"
        return None

    def seen(self, body):
        messages = []
        for content in body["contents"]:
            role = "assistant" if content.get("role") == "model" else "user"
            messages += [{"role": role, "content": text} for text in parts(content, "text")]
            messages += [
                {"role": "tool", "content": str(each["response"])} for each in parts(content, "functionresponse")
            ]
        return {"messages": messages}

    def events(self, request, reply, usage):
        def event(said, **rest):
            return {"candidates": [{"content": {"role": "model", "parts": said}, "index": 0, **rest}]}

        if reply.reasoning:
            yield event([{"text": reply.reasoning, "thought": True}])
        yield from (event([{"text": word}]) for word in words(reply))
        if reply.break_after is not None:
            return
        calls = [{"functionCall": {"name": call.name, "args": call.arguments}} for call in reply.tool_calls]
        signed = [calls[0] | {"thoughtSignature": SIGNATURE}, *calls[1:]] if calls else [{"text": ""}]
        counts = reply.usage or {
            "promptTokenCount": usage["prompt_tokens"],
            "candidatesTokenCount": usage["completion_tokens"],
            "totalTokenCount": usage["total_tokens"],
        }
        finish = "MAX_TOKENS" if reply.finish == "length" else "STOP"
        yield event(signed, finishReason=finish) | {"usageMetadata": counts}
