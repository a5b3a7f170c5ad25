import threading

import pytest

from tests.fakes.fake_llm import Reply
from tests.harness import OWNER, eventually
from tests.postgres import free_port

GROUP = -100


def test_the_real_process_answers_by_webhook_and_ends_on_a_401_without_showing_its_token(bot):
    token = bot.tg.token
    bot.settings |= {"KALA_WEBHOOK_URL": f"http://127.0.0.1:{free_port()}/hook", "KALA_LOG_LEVEL": "DEBUG"}
    bot.llm.script = lambda _: "Read **README.md** on `List<int>`"
    process = bot.spawn("run")
    bot.tg.fail_next_sends(1, 502)
    assert bot.ask("hello", "List<int>").text.endswith("Read README.md on List<int>")
    assert not bot.tg.calls_to("getUpdates")

    bot.tg.revoke_token()
    bot.say("hello again")
    eventually(lambda: process.poll() is not None)
    assert process.returncode != 0
    assert "BotFather" in bot.log
    assert token.partition(":")[2] not in bot.log

    bot.tg.token = token
    bot.start(KALA_WEBHOOK_URL=None)
    bot.expect("List<int>", after=1)
    assert len(bot.tg.messages(OWNER)) == 2


def slow_answer(bot):
    """An answer that streams for half a minute."""
    bot.llm.script = lambda _: Reply("word " * 150 + "end", chunk_delay=0.2)


def streamed(bot, chat=OWNER):
    return [message for message in bot.tg.all_messages(chat) if "word" in message.text]


def test_a_crash_in_mid_stream_leaves_one_answer_which_in_a_group_replies_to_its_question(bot):
    bot.start()
    slow_answer(bot)
    asked = bot.say("@fake_test_bot hello", chat=GROUP).update["message"]["message_id"]
    bot.say("hello")
    eventually(lambda: streamed(bot) and streamed(bot, GROUP))
    bot.kill()
    bot.llm.script = lambda _: "The real answer"
    bot.start()
    for chat, reply_to in [(OWNER, None), (GROUP, asked)]:
        answer = bot.expect("The real answer", chat)
        assert (bot.tg.all_messages(chat), answer.reply_to) == ([answer], reply_to)

    command = bot.say("/help", chat=GROUP).update["message"]["message_id"]
    assert bot.expect("/new", GROUP).reply_to == command

    deleted = threading.Event()
    bot.llm.script = lambda _: deleted.wait() and "To nobody"
    bot.tg.delete_user_message(bot.say("@fake_test_bot never mind", chat=GROUP))
    deleted.set()
    assert bot.expect("To nobody", GROUP).reply_to is None


@pytest.mark.parametrize("by_webhook", [False, True])
def test_a_drafts_stop_button_stops_its_reply_and_no_later_one(bot, by_webhook):
    bot.settings["KALA_TELEGRAM_DRAFTS"] = "true"
    bot.settings["KALA_WEBHOOK_URL"] = f"http://127.0.0.1:{free_port()}/hook" if by_webhook else None
    slow_answer(bot)
    bot.spawn("run")
    bot.say("hello")
    first = eventually(lambda: bot.tg.calls_to("sendMessageDraft"))[0]
    bot.tg.stop_draft(first)
    bot.expect("Stopped")

    sent = bot.say("again")
    eventually(lambda: bot.tg.calls_to("sendMessageDraft", sent.time))
    stale = bot.tg.stop_draft(first)
    eventually(lambda: len(bot.tg.calls_to("sendMessageDraft", stale.time)) >= 3)
    assert bot.tg.visible_text(OWNER).count("Stopped") == 1
    assert "end" not in bot.tg.visible_text(OWNER)
