"""Keys here are made up, and joined at run time so that no scanner takes them for real ones."""

import pytest

from bot.cli.setup.scrub import Scrubber

FILL = "a1B2c3D4e5F6g7H8i9J0k1L2"
PEM = "-----BEGIN OPENSSH PRIVATE" + f" KEY-----\n  {FILL}\n  {FILL}\n  Ab==\n  -----END OPENSSH PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("sentence", "secret"),
    [
        *(("Use {} for that.", prefix + FILL) for prefix in ("sk-ant-", "ghp_", "AIza", "xoxb-", "gsk_", "sk_live_")),
        ("The bot is {}", f"123456789:{FILL}{FILL}"),
        ("Server key:\n{}\nand more text", PEM),
        ("postgres://app:{}@db/shop", "hunter"),
        ('curl -H "Authorization: Bearer {}"', FILL),
        ("WEATHER_API_KEY={}", "0123abcd4567"),
        ('{{"apiKey": "{}", "model": "x"}}', FILL),
        ("https://example.com/v1?key={}", FILL),
        ("- **Password:** {}", "correcthorse"),
        ("- **Password**: `{}`", "two words"),
        ("The password for the NAS is {}. It is in the attic.", "opensesame"),
        ("Password wifi kantor: {}", "kopisusu"),
        ("passwordnya {} ya", "Kopi2026!"),
        ("kata sandi email adalah {}, jangan lupa", "rahasiaku"),
        ("PIN ATM {}", "482913"),
        ("Her Notion token is {} and it expires soon", FILL),
        ("| API key | {} |", FILL),
    ],
)
def test_a_secret_goes_and_the_rest_stays(sentence, secret):
    assert Scrubber([])(sentence.format(secret)) == sentence.format("[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        "Never share a password or an API key with anyone.",
        "Password manager: 1Password",
        "The password is stored in the safe. The password was changed.",
        "Changed the password on 2026-03-01",
        "max_tokens: 4096, token budget: 100000",
        "Token usage of claude-sonnet-4-5-20250929 is high",
        "Secret: she loves durian",
        "export API_KEY=$MY_KEY  # or API_KEY=<your key>, or token=YOUR_TOKEN_HERE",
        'api_key = os.environ["KEY"]\npassword = args.password',
        "Use sk-learn-compatible-estimators and task-0123456789abcdef",
        "Sandi is my brother, and pinjaman is 5000000",
        "Commit 3f786850e387550fdab836ed7e6dc881de23001b is the good one",
    ],
)
def test_talk_about_secrets_is_kept(text):
    assert Scrubber([])(text) == text
