import subprocess
import sys

import pytest

from bot.dispatch.parse.language import detect


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("bikin caption untuk kopi susu", "id"),
        ("tolong review pull request ini", "id"),
        ("jadwalkan meeting", "id"),
        ("what's on my calendar?", "en"),
        ('translate "aku mau makan di rumah" for me', "en"),
        ("kenapa ini?\n```\nif this is not the one\n```", "id"),
        ("/team", None),
        ("docker 123 👍", None),
        ("", None),
    ],
)
def test_detect(text, language):
    assert detect(text) == language


def test_detection_does_not_load_numpy():
    code = (
        "import sys, bot.dispatch.parse.language as language; language.detect('halo'); sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
