from tests.harness import OWNER, eventually
from tests.postgres import free_port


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
