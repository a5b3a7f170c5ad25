import subprocess
import sys
from urllib.parse import quote, quote_plus

import pytest

from bot.config.secrets import Redactor

KEY = "sk-a+b/c d=0123"
TOKEN = "987654321:AAanother_bots-token_00000000000000"

NOISY = """
import logging, os, threading, warnings
from bot.config.secrets import set_up_logging
from bot.config.settings import load_settings

set_up_logging(load_settings())
key = os.environ["KALA_MODEL_API_KEY"]
def fail(where):
    raise ValueError(f"{where} {key}")

own = logging.getLogger("library")
own.addHandler(logging.StreamHandler())
own.propagate = False
for log in (logging.getLogger("bot"), own):
    try:
        fail(log.name)
    except ValueError:
        log.exception("argument %s", key)
own.error("bad format %d", key)
logging.getLogger("httpx").info("chatter %s", key)
warnings.warn(f"warning {key}")
thread = threading.Thread(target=fail, args=["thread"])
thread.start()
thread.join()
fail("uncaught")
"""


@pytest.mark.parametrize("form", [KEY, quote(KEY), quote(KEY, safe=""), quote_plus(KEY), TOKEN, quote(TOKEN)])
def test_every_form_is_removed(form):
    assert Redactor([KEY, KEY[:8], ""])(f"GET /bot{form}/getMe") == "GET /bot[redacted]/getMe"


def test_ordinary_text_is_left_alone():
    text = "Meet at 12:30 about postgres, order 1234567:ab."
    assert Redactor([])(text) == Redactor(["postgres", "a"])(text) == text


def test_a_password_that_is_a_word_is_hidden_where_it_is_one():
    assert Redactor(["postgres"])("postgres://kala:postgres@db") == "postgres://kala:[redacted]@db"


@pytest.mark.parametrize("level", ["INFO", "DEBUG"])
def test_nothing_that_reaches_stderr_holds_a_secret(level, tmp_path):
    env = {"KALA_MODEL_API_KEY": KEY, "KALA_LOG_LEVEL": level}
    log = subprocess.run([sys.executable, "-c", NOISY], cwd=tmp_path, env=env, capture_output=True, text=True).stderr
    assert KEY not in log
    for source in ("argument", "ValueError: bot", "ValueError: library", "warning", "thread", "uncaught"):
        assert f"{source} [redacted]" in log
    assert "bad format" in log
    assert ("chatter" in log) == (level == "DEBUG")
