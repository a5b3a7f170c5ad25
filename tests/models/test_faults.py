import logging

import pytest

from bot.core.messages import Message, ToolCall
from bot.core.model import Request
from bot.models import resilient
from tests.fakes.fake_llm import Reply
from tests.models.helpers import HELLO, KEY, READ, WITH_TOOL, Screen, ask, fail, in_turn


@pytest.mark.parametrize(
    ("reply", "fault", "attempts"),
    [
        (Reply("Incorrect API key provided", status=401), "key", 1),
        (Reply("API key not valid", status=400), "key", 1),
        (Reply("Insufficient Balance", status=402), "credit", 1),
        (Reply("insufficient_quota", status=429), "credit", 1),
        (Reply("Too many tokens per minute", status=429), "rate", 3),
        (Reply("Slow down", status=429, retry_after=3600), "rate", 1),
        (Reply("Slow down", status=429, retry_after="Fri, 01 Jan 2100 00:00:00 GMT"), "rate", 1),
        (Reply("Bad gateway", status=502, retry_after="soon"), "unavailable", 3),
        (Reply("No such model", status=404), "request", 1),
        (Reply("This model's maximum context length is 8192 tokens", status=400), "context", 1),
        (Reply(" \n"), "empty", 3),
        (Reply("<think>only thoughts</think>"), "empty", 3),
        (Reply("<think>endless", finish="length"), "empty", 1),
        (Reply(finish="content_filter"), "moderation", 1),
        (Reply("a b", break_after=1), "stream", 3),
        (Reply("a b", break_after=1, breakage="end"), "stream", 3),
        (Reply("a b", break_after=1, breakage="error"), "unavailable", 3),
        (Reply(chunks=["{not json"]), "stream", 3),
        (Reply(chunks=[{"choices": [{"delta": {"content": 5}}]}]), "stream", 3),
    ],
)
async def test_each_fault_is_named_and_retried_only_if_it_may_pass(build, llm, reply, fault, attempts):
    llm.script, screen = lambda _: reply, Screen()
    error = await fail(build(), emit=screen)
    assert (error.fault, error.model, len(llm.requests), screen.text) == (fault, "openai/fake", attempts, "")


async def test_retry_after_is_obeyed(build, llm):
    llm.script = in_turn(Reply("Slow down", status=429, retry_after=0.3), "ok")
    assert (await ask(build())).message.text == "ok"
    assert llm.requests[1].time - llm.requests[0].time >= 0.3


async def test_a_stream_that_breaks_is_retracted_and_a_fallback_answers(build, llm):
    good = Reply("Whole answer", usage={"prompt_tokens": 1, "completion_tokens": 1})
    llm.script = lambda r: good if r.body["model"] == "third" else Reply("Half of it", break_after=2)
    screen = Screen()
    reply = await ask(build(fallback_models="openai/fake, openai/second openai/third"), emit=screen)
    assert [r.body["model"] for r in llm.requests] == ["fake"] * 3 + ["second"] * 3 + ["third"]
    assert (reply.model, screen.text, screen.retractions) == ("openai/third", "Whole answer", 6)
    assert reply.usage.prompt == 6 * HELLO.estimate() + 1


async def test_when_all_fail_the_first_models_fault_is_reported_with_what_was_spent(build, llm):
    llm.script = in_turn(Reply("no", status=401), Reply("a b", break_after=1))
    error = await fail(build(fallback_models="openai/second"))
    assert (error.fault, error.model, error.usage.prompt) == ("key", "openai/fake", 3 * HELLO.estimate())


async def test_a_long_prompt_goes_to_no_fallback(build, llm):
    llm.script = lambda _: Reply("context_length_exceeded", status=400)
    assert (await fail(build(fallback_models="openai/second"))).fault == "context"
    assert len(llm.requests) == 1


async def test_silence_times_out_but_a_slow_stream_does_not(build, llm):
    llm.script = lambda _: Reply("a b", break_after=1, breakage="stall")
    assert (await fail(build(model_timeout=0.2))).fault == "timeout"
    llm.script = lambda _: Reply("word " * 30, chunk_delay=0.04)
    assert (await ask(build(model_timeout=1))).message.text == "word " * 30


async def test_an_endless_stream_meets_the_deadline(build, llm, monkeypatch):
    monkeypatch.setattr(resilient, "DEADLINE_SECONDS", 0.5)
    llm.script = lambda _: Reply("word " * 5000, chunk_delay=0.01)
    assert (await fail(build(model_timeout=0.5))).fault == "timeout"
    assert len(llm.requests) == 1


async def test_a_bad_base_url_is_named(build):
    error = await fail(build(model_api_base=None, provider_env={"OPENAI_BASE_URL": "no-scheme/v1"}))
    assert "not an address" in error.detail


async def test_a_key_that_the_provider_quotes_is_hidden(build, llm, caplog):
    caplog.set_level(logging.DEBUG)
    llm.script = lambda _: Reply(f"{'x' * 380} {KEY} or sk-abc***wxyz1234", status=401)
    error = await fail(build())
    assert KEY[:6] not in f"{error!r} {error.detail} {caplog.text}"
    assert error.__cause__ is error.__context__ is None


async def test_a_model_that_cannot_see_says_so_or_passes_the_picture_on(build, llm, tmp_path):
    (tmp_path / "a.jpg").write_bytes(b"jpg")
    request = Request([Message("user", images=(str(tmp_path / "a.jpg"),))])
    llm.script = lambda r: "A cat" if r.body["model"] == "sees" else Reply("unknown variant `image_url`", status=400)
    assert (await fail(build(), request)).fault == "vision"
    assert (await ask(build(fallback_models="openai/sees"), request)).message.text == "A cat"


@pytest.mark.parametrize(
    "complaint",
    [
        "registry.ollama.ai/library/gemma:2b does not support tools",
        "No endpoints found that support tool use.",
        '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set',
        "Function calling is not enabled for models/gemma-3-27b-it",
        "`tool calling` is not supported with this model",
        "Unrecognized request argument supplied: tools",
        "tools are not supported",
        "Unsupported parameter: 'tools' is not supported with this model.",
    ],
)
async def test_refused_tools_are_left_out_from_then_on(build, llm, complaint):
    llm.script = lambda r: Reply(complaint, status=400) if r.tool_names else "ok"
    models = build()
    await ask(models, WITH_TOOL)
    fan_out = [
        Message("assistant", calls=(ToolCall("c", "delegate_task", "{}"),)),
        Message("tool", "FOUND", call_id="c"),
    ]
    await ask(models, Request([*HELLO.messages, *fan_out], [READ]))
    assert [bool(request.tool_names) for request in llm.requests] == [True, False, False]
    assert [message["role"] for message in llm.requests[2].messages] == ["system", "user"]
    assert "FOUND" in llm.requests[2].text


@pytest.mark.parametrize("complaint", ["Invalid schema for function 'f'", "Unknown parameter: 'tools[0].strict'"])
async def test_one_bad_tool_does_not_switch_tools_off(build, llm, complaint):
    llm.script = lambda _: Reply(complaint, status=400)
    assert (await fail(build(), WITH_TOOL)).fault == "request"
    assert len(llm.requests) == 1


@pytest.mark.parametrize(
    ("field", "complaint", "instead"),
    [
        ("max_tokens", "'max_tokens' is not supported. Use 'max_completion_tokens' instead.", "max_completion_tokens"),
        ("max_tokens", "max_tokens is too large: 90000. This model supports at most 16384", "stream"),
        ("max_tokens", "'max_tokens' is too large: 90000. This model's maximum context length is 8192", "stream"),
        ("stream_options", "Extra inputs are not permitted: stream_options", "max_tokens"),
    ],
)
async def test_a_refused_field_is_mended_once(build, llm, field, complaint, instead):
    llm.script = lambda r: Reply(complaint, status=400) if field in r.body else "ok"
    models = build()
    for _ in range(2):
        await ask(models, Request(HELLO.messages, max_tokens=90_000))
    assert len(llm.requests) == 3
    assert instead in llm.requests[-1].body
