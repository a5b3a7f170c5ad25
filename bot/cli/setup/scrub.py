"""Find the secrets in another assistant's notes, so that an import leaves them behind."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from bot.config.secrets import REDACTED, Redactor
from bot.core.decoding import MAX_NOTE_BYTES, decode

MAX_WORDS_AFTER_LABEL = 7
MAX_SECRET_CHARS = 4_000
CONFIG_FILES = (".env", "config.json", "config.yaml", "auth.json", "openclaw.json")
SECRET_FILE = re.compile(
    r"\.(?:env|pem|key|p12|pfx|jks|kdbx|session)$|^id_(?:rsa|dsa|ecdsa|ed25519)"
    r"|(?:^|[._-])(?:auth|cookies|credentials?|secrets?|tokens?|passwords?|service[_-]account)"
    r"(?:[._-][^/]*)?(?<!\.md)(?<!\.py)(?<!\.sh)(?<!\.js)(?<!\.ts)$",
    re.IGNORECASE,
)

_SHAPES = re.compile(
    r"""
      -----BEGIN[A-Z ]{0,30}PRIVATE\ KEY[A-Z ]{0,10}-----
      (?:(?:[\s>]|\\n)++(?:[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++(?=(?:[\s>]|\\n)*+-----END)|[A-Z][\w-]++:\ [^\n]*+))*+
      (?:(?:[\s>]|\\n)*+-----END[A-Z ]{0,50}-----)?
    | (?<![\w-])(?:
          (?:sk|rk|gsk|xai|hf|nvapi|pplx|tvly|fc|r8|glpat|npm|ntn|secret|whsec|shpat|pypi|dop_v1)[-_]
              (?=[\w-]{0,200}?(?:\d|[A-Z]))[\w-]{16,}+
        | (?:gh[pousr]|github_pat)_\w{16,}+ | xox[a-z]-[\w-]{10,}+ | xapp-[\w-]{10,}+
        | AIza[\w-]{20,}+ | ya29\.[\w-]{20,}+ | GOCSPX-[\w-]{10,}+ | (?:AKIA|ASIA)[A-Z0-9]{16}
        | (?:SB-)?Mid-server-[\w-]{10,}+ | xnd_\w{20,}+ | SG\.[\w-]{16,}+\.[\w-]{16,}+
        | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+ | [MNO][\w-]{23,27}+\.[\w-]{6}\.[\w-]{27,}+
      )
    | (?<=hooks\.slack\.com/services/)[\w/]++ | (?<=/api/webhooks/)\d++/[\w-]++
    """,
    re.VERBOSE,
)
_IN_ADDRESS = re.compile(r"(?P<lead>://[^\s/:@]{0,100}+:)(?P<value>[^\s/]{1,200})(?=@)")
_AFTER_SCHEME = re.compile(r"(?P<lead>\b(?:Bearer|Basic) +)(?P<value>(?=[\w.~+/-]{0,100}?[\d=])[\w.~+/=-]{12,}+)")
_LABEL = re.compile(
    r"(?:(?P<password>pass(?:word|wd|phrase|code)|(?<![a-z])(?:pwd?|(?-i:PIN|PASS)|kata sandi"
    r"|(?:pass|pin|sandi)(?= ?[:=]|nya)))"
    r"|(?:api|access|secret|private|license)[ _-]?key|[_?&]key|secret|token|kunci api)(?:-?nya|ku)?(?![a-z])",
    re.IGNORECASE,
)
_WORD = re.compile(
    r"""(?P<gap>(?:(?<=\w)["'](?= ?:))?[ \t:=|*_>,-]*+)"""
    r"""(?:["'`“‘](?P<quoted>[^"'`”’\n]++)["'`”’]|(?P<bare>[^\s"'`,;:=|][^\s"'`,;]*+))"""
)
_CLAUSE_END = re.compile(r"[.)*]*+(?:[ \t]*+(?:$|[,;|#(])|(?<=\.) )", re.MULTILINE)
_PREDICATE = re.compile(r"\w+ed|wrong|weak|strong|private|secret|unknown|missing|empty|long|short|rahasia|salah")
_NAMED = re.compile(r"[\w.@/-]+\.[a-z_]{2,}|[\d.]+\.\d+")
"""A host, a mail address, a file or an attribute."""
_LINK_WORDS = ("is", "was", "adalah", "yaitu")
_STAND_IN = re.compile(
    r"[$<{\[(%~/]|\w+://|(?:your|my|the)[_-]|x{3}|\*{3}|\.{3}|(?:[A-Z]+_)+[A-Z]+$|[\w.]+[(\[]|\d{4}-\d\d-\d\d"
    r"|(?:args|self|config|settings|process|os)\."
    r"|(?i:none|null|true|false|str|string|required|optional|password|bearer|1password)\W*$"
)
"""Text that only looks like a secret: a variable, a placeholder, a path, code or a date."""


class Scrubber:
    """Removes known secrets, what is shaped like a key, and what a note itself labels as one."""

    def __init__(self, known: Iterable[str]) -> None:
        self._known = Redactor(known)

    def __call__(self, text: str) -> str:
        text = _SHAPES.sub(REDACTED, self._known(text))
        for pattern in (_IN_ADDRESS, _AFTER_SCHEME):
            text = pattern.sub(lambda hit: hit[0] if _STAND_IN.match(hit["value"]) else hit["lead"] + REDACTED, text)
        edges = [0, *(edge for span in _labelled(text) for edge in span), len(text)]
        return REDACTED.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def configured_secrets(*folders: Path) -> Iterator[str]:
    """The keys in the assistant's own configuration, which a note may repeat with no label."""
    for path in (folder / name for folder in folders for name in CONFIG_FILES):
        try:
            with path.open("rb") as file:
                text = decode(file.read(MAX_NOTE_BYTES)).text
        except OSError:
            continue
        yield from (text[start:end] for start, end in _labelled(text))


def _labelled(text: str) -> Iterator[tuple[int, int]]:
    """Where each labelled secret starts and ends."""
    position = 0
    while label := _LABEL.search(text, position):
        span = _value_after(label)
        position = span[1] if span else label.end()
        if span:
            yield span


def _value_after(label: re.Match[str]) -> tuple[int, int] | None:
    """The value may come a few words later in the sentence: "the password for the NAS is …"."""
    text, position, before = label.string, label.end(), ""
    limit = position + MAX_SECRET_CHARS
    for _ in range(MAX_WORDS_AFTER_LABEL):
        if not (word := _WORD.match(text, position, limit)):
            break
        part = "quoted" if word["quoted"] else "bare"
        value = word["quoted"] or word["bare"].rstrip(".:)*")
        signed = bool(re.search("[:=]", before[-3:] + word["gap"]))
        closes = bool(word["quoted"] or _CLAUSE_END.match(text, word.start(part) + len(value)))
        stated = closes and (signed or (before in _LINK_WORDS and not _PREDICATE.fullmatch(value)))
        if not word[part].endswith(":") and _is_secret(value, password=bool(label["password"]), stated=stated):
            return word.start(part), word.start(part) + len(value)
        if signed or word[0].endswith((".", "?", "!")):
            break
        position, before = word.end(), word[part]
    return None


def _is_secret(value: str, *, password: bool, stated: bool) -> bool:
    """A password can be any word, if the note states it as one. A key is long, and looks like no word."""
    if len(value) < 4 or _STAND_IN.match(value) or REDACTED in value:
        return False
    has_digit = bool(re.search(r"\d", value))
    if password:
        number = value.isdigit() and (len(value) > 4 or not value.startswith("20"))  # and not a year
        return stated or number or (len(value) >= 6 and " " not in value and has_digit and not _NAMED.fullmatch(value))
    unbroken = bool(re.fullmatch(r"[\w.+/=:~&-]+", value)) and not value.isdigit()
    if stated and unbroken and len(value) >= 8 and (has_digit or (len(value) >= 16 and not _NAMED.fullmatch(value))):
        return True
    return unbroken and has_digit and bool(re.search(r"[A-Za-z0-9]{12}", value)) and not _NAMED.fullmatch(value)
