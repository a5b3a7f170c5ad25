"""The fake Telegram refuses what the Bot API's schema refuses."""

import pytest

from tests.fakes.fake_telegram import ApiError

HELLO = {"chat_id": 1, "text": "hello"}


@pytest.mark.parametrize(
    ("method", "params", "cause"),
    [
        ("sendMesage", HELLO, "Not Found"),
        ("sendMessage", HELLO | {"silent": True}, "no field silent"),
        ("sendMessage", HELLO | {"link_preview_options": {"disabled": True}}, "no field disabled"),
        ("sendMessage", HELLO | {"message_thread_id": "general"}, "valid integer"),
        ("sendMessageDraft", HELLO, "draft_id"),
    ],
)
def test_a_request_outside_the_schema_is_refused_and_remembered(tg, method, params, cause):
    with pytest.raises(ApiError, match=cause):
        tg.call(method, params)
    assert method in tg.violations.pop()


@pytest.mark.parametrize("content", [{"txt": "hello"}, {"voice": {"file_id": "f"}}])
def test_an_update_outside_the_schema_is_refused(tg, content):
    with pytest.raises(ValueError):
        tg.push_message(content, 1)
