import re

from bot.folder import ensure_vault
from tests.fakes.fake_llm import Reply
from tests.harness import API_KEY, call


def doctor(bot):
    done = bot.cli("doctor")
    said = done.stdout + done.stderr
    assert not any(text in said for text in (API_KEY, bot.tg.token, "Traceback")), said
    return done.returncode, {subject: status for status, subject in re.findall(r"(?m)^(\w+) +(\w+):", said)}, said


def test_a_sound_set_up_passes_and_takes_no_updates(bot):
    ensure_vault(bot.vault)
    bot.tg.me["can_read_all_group_messages"] = True
    bot.llm.script = lambda _: call("ping", word="pong")
    code, statuses, said = doctor(bot)
    assert code == 0, said
    assert all(statuses[part] == "ok" for part in ("Telegram", "Webhook", "Groups", "Model", "Vault", "Database")), said
    assert {"Watcher", "Sandbox"} <= statuses.keys()
    assert {request.method for request in bot.tg.calls} == {"getMe", "getWebhookInfo"}


def test_doubts_are_warnings_with_their_fixes(bot):
    (bot.home / ".env").write_text("KALA_TIMEZOEN=WIB")
    (bot.home / ".env").chmod(0o644)
    hook = {"url": "https://other.example/hook-secret", "has_custom_certificate": False, "pending_update_count": 0}
    bot.tg._methods["getwebhookinfo"] = lambda _: hook
    bot.settings["PATH"] = str(bot.home)  # where there is no bubblewrap
    code, statuses, said = doctor(bot)
    assert code == 0, said
    assert all(statuses[part] == "warn" for part in ("Settings", "Webhook", "Model", "Sandbox")), said
    for advice in ("KALA_TIMEZONE?", "chmod 600", "other.example", "/setprivacy", "no tool call", "bubblewrap"):
        assert advice in said
    assert "hook-secret" not in said
    assert not bot.vault.exists()


def test_every_fault_is_reported_in_one_run(bot):
    bot.write("SOUL.md", "# Kala\n<<<<<<< HEAD\n")
    (bot.home / ".kala").mkdir()
    (bot.home / ".kala/kala.db").write_text("not a database" * 100)
    bot.settings |= {"KALA_TELEGRAM_TOKEN": "1:wrong", "KALA_FALLBACK_MODELS": "openai/spare"}
    bot.settings["KALA_TERMINAL_MOUNTS"] = str(bot.home / "absent")
    bot.llm.script = lambda request: "ok" if request.body["model"] == "spare" else Reply(API_KEY, status=401)
    code, statuses, said = doctor(bot)
    assert code == 1
    assert all(statuses[part] == "FAIL" for part in ("Telegram", "Vault", "Database")), said
    for expected in ("FAIL Model: openai/fake-model", "openai/spare answers", "SOUL.md:2:", "absent"):
        assert expected in said


def test_postgres_is_tried_and_its_password_is_never_shown(bot, postgres):
    bot.settings["KALA_DATABASE_URL"] = postgres.new_database()
    assert doctor(bot)[1]["Database"] == "ok"
    bot.settings["KALA_DATABASE_URL"] += "_absent"
    code, statuses, said = doctor(bot)
    assert (code, statuses["Database"]) == (1, "FAIL")
    assert postgres.PASSWORD not in said
