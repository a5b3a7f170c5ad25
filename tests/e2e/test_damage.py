"""A database that is damaged or gone stops the real process, with one message and the way back."""

from tests.damage import PAGE_BYTES, ruin
from tests.harness import OWNER, PATIENCE, call, eventually


def stops_loudly(bot, *words):
    """Returns the message that the owner got."""
    assert bot.process.wait(PATIENCE) == 2, bot.log
    alert = bot.tg.messages(OWNER)[-1].text
    assert all(word in alert and bot.log.count(word) == 1 for word in words), alert + bot.log
    assert "Traceback" not in bot.log, bot.log
    (bot.home / "kala.log").write_text("")
    return alert


def test_a_bad_page_loses_no_message_and_the_way_back_works(bot):
    bot.start(KALA_TIMEZONE="UTC").use(call("schedule", action="add", text="pay the bill", at="PT2H"))
    assert bot.cli("backup", "--daily").returncode == 0
    ruin(bot.home / ".kala/kala.db", "people")
    bot.say("are you there?")
    alert = stops_loudly(bot, "kala.db is damaged", "kala restore")
    assert bot.tg.unconfirmed == 1
    assert bot.cli("health").returncode

    bot.process = bot.spawn("run")  # as a service manager would
    stops_loudly(bot, "kala.db is damaged")
    assert bot.tg.visible_text(OWNER).count("is damaged") == 1 and bot.tg.unconfirmed == 1

    assert bot.cli(*alert.split("`")[1].split()[1:]).returncode == 0
    bot.llm.script = lambda request: f"re: {request.last_user_text}"
    bot.start().expect("are you there?")
    bot.ask("/reminders", "pay the bill")


def test_a_paired_owner_hears_of_a_deleted_database_in_their_language(bot):
    bot.start(KALA_ALLOWED_USERS=None)
    bot.ask(f"/start {(bot.home / '.kala/pairing-code').read_text().strip()}")
    bot.ask("tolong bantu saya dengan ini, terima kasih", "ok")
    eventually(lambda: '"id"' in "".join(file.read_text() for file in bot.home.glob(".kala/owner.json")))
    for file in bot.home.glob(".kala/kala.db*"):
        file.unlink()
    bot.say("halo")
    assert "kala.db hilang" in stops_loudly(bot, "kala restore")
    assert bot.tg.unconfirmed == 1

    refused = bot.cli("run")
    assert "kala.db is gone" in refused.stderr and not (bot.home / ".kala/kala.db").exists()


def test_damaged_checkpoints_cost_no_message(bot):
    bot.start().ask("hello", "ok")
    ruin(checkpoints := bot.home / ".kala/runs.db", "workflow_status")
    bot.llm.script = lambda request: "answered after all"
    bot.say("are you there?")
    stops_loudly(bot, "runs.db is damaged", "Delete it")

    with checkpoints.open("r+b") as file:
        file.write(b"\xa5" * PAGE_BYTES)
    for file in bot.home.glob(".kala/runs.db-*"):
        file.unlink()
    bot.process = bot.spawn("run")
    stops_loudly(bot, "runs.db is damaged")

    checkpoints.unlink()
    bot.start().expect("answered after all")
    assert bot.tg.visible_text(OWNER).count("runs.db") == 1


def test_damage_that_no_message_touches_is_found_at_the_start(bot):
    bot.start().kill()
    ruin(bot.home / ".kala/kala.db", "invitations")
    bot.process = bot.spawn("run")
    stops_loudly(bot, "kala.db is damaged", "kala restore")


def test_an_emptied_postgres_database_is_noticed(bot, postgres):
    import psycopg

    bot.start(KALA_DATABASE_URL=(url := postgres.new_database())).ask("hello", "ok")
    with psycopg.connect(url, autocommit=True) as db:
        db.execute("DROP TABLE people")
        stops_loudly(bot, "is damaged", "kala restore")
        db.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    refused = bot.cli("run").stderr
    assert "has been emptied" in refused and postgres.PASSWORD not in refused + bot.tg.visible_text(OWNER)
