"""The `host` toolset, and the list that it runs without a tap."""

import pytest

from bot.config.host_commands import READ_ONLY, listed_arguments, parse_patterns
from tests.harness import API_KEY, GUEST, OWNER, Bot, call, plays, results

PATTERNS = ["df -h", "docker logs *", "tail -n * /var/log/*"]


@pytest.mark.parametrize(
    "command", ["df -h", " df  '-h'\n", "docker logs", "docker logs --tail 5 web", "tail -n 5 /var/log/nginx/error.log"]
)
def test_a_listed_command_becomes_its_words(command):
    assert listed_arguments(command, PATTERNS) == command.replace("'", "").split()


@pytest.mark.parametrize(
    "command",
    [
        *("df", "df -h /", "docker", "docker logsx", "docker logs 'web", "", "X=1 df -h"),
        *(f"docker logs web{rider}" for rider in ("; id", " && id", " | id", " $(id)", " `id`", " > x", "\nid", " &")),
        *("tail -n 5 /var/log/../../etc/hosts", "tail -n 5 /var/log/a /etc/hosts", "tail -n 5 /etc/hosts /var/log/a"),
    ],
)
def test_nothing_rides_in_on_a_star(command):
    assert listed_arguments(command, PATTERNS) is None


def test_the_list_is_read_as_people_type_it():
    assert parse_patterns(", ".join(READ_ONLY)) == list(READ_ONLY)
    assert parse_patterns('["df -h", "docker logs *"]') == parse_patterns("df -h,docker logs *,") == PATTERNS[:2]
    assert parse_patterns('ps -eo "pid,comm", uptime') == ['ps -eo "pid,comm"', "uptime"]
    for text, cause in {"*": "any program", "df -h; uptime": "commas", "ps | head": "shell", "a 'b": "quote"}.items():
        with pytest.raises(ValueError, match=cause):
            parse_patterns(text)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Bot(tmp_path_factory.mktemp("bot")) as shared:
        yield shared.start(KALA_HOST_COMMANDS=f"env, echo *, cat {shared.home}/*.txt")


def test_a_listed_command_sees_the_host_with_no_tap_no_shell_and_no_secrets(kala):
    (kala.home / "outside.txt").write_text("beyond the sandbox")
    commands = (f"cat {kala.home}/outside.txt", "echo /e*", "env")
    seen, starred, env = kala.use(*(call("host", command=each) for each in commands), text="/wisanggeni look")
    assert seen == "Exit status 0\nbeyond the sandbox"
    assert starred.endswith("/e*")
    assert "PATH=" in env
    assert "KALA_" not in env
    assert API_KEY not in env


def test_any_other_command_waits_for_a_tap(kala):
    made = kala.home / "made"
    kala.llm.script = plays(call("host", command=f"echo hi; touch {made}"), "finished with it")
    before = len(kala.tg.messages(OWNER))
    kala.say("/wisanggeni look")
    question = kala.expect_button("Approve", after=before)
    assert f"echo hi; touch {made}" in question.text
    assert not made.exists()
    kala.tap(question, "Approve")
    kala.expect("finished with it", after=before)
    assert made.exists()
    assert results(kala.llm.requests[-1]) == ["Exit status 0\nhi"]


def test_a_guest_has_no_host_tool(kala):
    assert "no tool called 'host'" in kala.use(call("host", command="env"), text="/wisanggeni look", user=GUEST)[0]
