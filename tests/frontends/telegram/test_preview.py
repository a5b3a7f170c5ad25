import asyncio
import time

import pytest

from bot.core.chat import Post
from bot.core.events import TextArrived, TextRetracted, ToolFinished, ToolStarted
from bot.core.messages import ToolCall
from bot.store import pace
from tests.frontends.telegram.support import GROUP, PRIVATE, USER, until


@pytest.fixture
def drafting(start):
    return start(KALA_TELEGRAM_DRAFTS="true")


def showing(tg, chat):
    return [message.text for message in tg.all_messages(chat)]


async def test_a_quick_reply_costs_one_request(telegram, tg):
    async with telegram.preview("k", PRIVATE, "Kala") as emit:
        emit(TextArrived("Hi"))
        await asyncio.sleep(0)
    await telegram.post("k", PRIVATE, Post("Hi", "Kala"))
    await asyncio.sleep(0.4)
    assert [call.method for call in tg.calls] == ["sendMessage"]


async def test_a_private_chat_sees_typing_then_drafts(drafting, tg, hurried):
    call = ToolCall("1", "web_search", "{}")
    async with drafting.preview("k", PRIVATE, "Kala") as emit:
        await until(lambda: tg.calls_to("sendChatAction"))
        emit(TextArrived("Let me **look**"))
        await until(lambda: tg.drafts.get(USER) == "Kala\nLet me look")
        emit(TextRetracted())
        emit(ToolStarted(call))
        await until(lambda: tg.drafts[USER] == "Kala\n⚙️ web_search…")
        emit(ToolFinished(call, failed=False))
        emit(TextArrived("word " * 2000 + "end"))
        await until(lambda: tg.drafts[USER].endswith("word end"))
    await drafting.post("k", PRIVATE, Post("Found"))
    assert (tg.visible_text(USER), tg.drafts) == ("Found", {})
    assert len({call.params["draft_id"] for call in tg.calls_to("sendMessageDraft")}) == 1


async def test_by_default_a_reply_streams_into_one_message_that_begins_with_none_of_it(telegram, tg, hurried):
    async with telegram.preview("k", PRIVATE, "Kala") as emit:
        emit(TextArrived("Half"))
        await until(lambda: showing(tg, USER) == ["Kala\nHalf ▍"])
    await telegram.post("k", PRIVATE, Post("Half and half", "Kala"))
    (message,) = tg.all_messages(USER)
    assert [text for _, text in message.versions] == ["Kala\n… ▍", "Kala\nHalf ▍", "Kala\nHalf and half"]
    assert not tg.calls_to("sendMessageDraft")


async def test_a_reply_that_ends_just_after_its_first_word_is_one_message(telegram, tg):
    async with telegram.preview("k", PRIVATE, "") as emit:
        await until(lambda: tg.calls_to("sendChatAction"))
        emit(TextArrived("Hi"))
        await asyncio.sleep(0.01)
    await telegram.post("k", PRIVATE, Post("Hi there"))
    assert [call.method for call in tg.calls] == ["sendChatAction", "sendMessage"]


async def test_a_reply_stays_below_what_was_posted_while_it_streamed(telegram, tg, hurried):
    async with telegram.preview("k", PRIVATE, "") as emit:
        emit(TextArrived("one"))
        await until(lambda: showing(tg, USER) == ["one ▍"])
        await telegram.post("a", PRIVATE, Post("Approve?"))
        emit(TextArrived(" two"))
        await until(lambda: showing(tg, USER) == ["Approve?", "one two ▍"])
        await telegram.post("b", PRIVATE, Post("Remembered"))
    await telegram.post("k", PRIVATE, Post("one two three"))
    assert showing(tg, USER) == ["Approve?", "Remembered", "one two three"]


async def test_drafts_are_paced(drafting, tg, hurried):
    began = time.monotonic()
    async with drafting.preview("k", PRIVATE, "") as emit:
        for _ in range(100):
            emit(TextArrived("word "))
            await asyncio.sleep(0.005)
        await until(lambda: tg.drafts.get(USER, "").count("word") == 100)
    assert len(tg.calls_to("sendMessageDraft")) <= 1 + (time.monotonic() - began) / 0.1


async def test_a_slow_draft_never_lands_after_the_reply(drafting, tg, hurried):
    tg.delays["sendMessageDraft"] = 0.5
    async with drafting.preview("k", PRIVATE, "") as emit:
        emit(TextArrived("Hi"))
        await asyncio.sleep(0.2)
    await drafting.post("k", PRIVATE, Post("Hi there"))
    assert [call.method for call in tg.calls] == ["sendMessageDraft", "sendMessage"]


@pytest.mark.parametrize("final", ["A", "A first version", "word " * 1500, "\n".join(["word"] * 5000)], ids=len)
@pytest.mark.parametrize("conversation_id", [PRIVATE, GROUP], ids=str)
async def test_the_reply_replaces_the_preview_even_after_a_restart(start, tg, hurried, final, conversation_id):
    for text in ("A first try", "A first version"):
        async with start().preview("k", conversation_id, "") as emit:
            emit(TextArrived(text))
            await until(lambda text=text: showing(tg, conversation_id.chat) == [f"{text} ▍"])
            await asyncio.sleep(0.05)
    (preview,) = tg.all_messages(conversation_id.chat)
    restarted = start()
    for _ in range(2):
        await restarted.post("k", conversation_id, Post(final))
    await restarted.discard("k", conversation_id)
    assert tg.messages(conversation_id.chat)[0] is preview
    assert tg.visible_text(conversation_id.chat).split() == final.split()


async def test_a_preview_with_no_reply_is_deleted(telegram, tg, hurried):
    async with telegram.preview("k", GROUP, "") as emit:
        emit(TextArrived("Hi"))
        await until(lambda: tg.all_messages(GROUP.chat))
    await telegram.discard("k", GROUP)
    assert tg.all_messages(GROUP.chat) == []


async def test_a_preview_that_someone_deleted_is_sent_anew(telegram, tg, hurried):
    async with telegram.preview("k", GROUP, "") as emit:
        emit(TextArrived("Hi"))
        (await until(lambda: tg.all_messages(GROUP.chat)))[0].deleted = True
    await telegram.post("k", GROUP, Post("Hi there"))
    assert tg.visible_text(GROUP.chat) == "Hi there"


@pytest.mark.parametrize("status", [400, 404])
async def test_refused_drafts_become_edits(drafting, tg, hurried, status):
    tg.refuse("sendMessageDraft", status, "No drafts here")
    async with drafting.preview("k", PRIVATE, "") as emit:
        emit(TextArrived("Hi"))
        await until(lambda: tg.all_messages(USER))
    await drafting.post("k", PRIVATE, Post("Hi there"))
    assert tg.visible_text(USER) == "Hi there"


@pytest.mark.parametrize(
    ("conversation_id", "drafts"), [(PRIVATE, "true"), (PRIVATE, "false"), (GROUP, "true")], ids=str
)
@pytest.mark.parametrize(("status", "pause"), [(429, 1), (502, 0)])
async def test_a_fault_in_mid_stream_neither_cuts_nor_repeats(
    start, tg, hurried, conversation_id, drafts, status, pause
):
    telegram = start(KALA_TELEGRAM_DRAFTS=drafts)
    async with telegram.preview("k", conversation_id, "") as emit:
        emit(TextArrived("one"))
        await until(lambda: tg.drafts or showing(tg, conversation_id.chat) == ["one ▍"])
        tg.fail_next_sends(1, status, pause)
        emit(TextArrived(" two"))
        failed = await until(lambda: next((call for call in tg.calls if call.status == status), None))
    await telegram.post("k", conversation_id, Post("one two three"))
    assert showing(tg, conversation_id.chat) == ["one two three"]
    assert all(call.time - failed.time >= pause for call in tg.calls[tg.calls.index(failed) + 1 :])


async def test_all_chats_together_keep_under_the_overall_limit(db):
    bookings = [await db.write(pace.book, chat, 1000.0, 1.0) for chat in range(1, 201)]
    turns = [when for booked, when in bookings if booked]
    assert 10 <= sum(when < 1001 for when in turns) < 30
    assert len(turns) < 50
    assert await db.write(pace.book, 1, 1000.5, 1.0) == (False, 1001.0)
