"""Masks the parts of a message that are not the sender's own request: quotations, code, links and pasted data."""

import re
from collections.abc import Container

HIDDEN = "\0"

# Each pattern is bounded or possessive, so that masking stays linear on hostile text.
_CODE = (
    r"```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|`[^`]*+`",
    r"(?:^(?:\$ |#!|//)|(?<=\n)(?: {4}|\t)[ \t]*+(?![-*•]|\d\.))[^\n]*+",  # a shell line, a comment, an indented line
    r"\b(?:(?:def|function|func|class) \w++ ?[({]|SELECT )[^\n]*+",
    r"\{[^{}]*+(?:\{[^{}]*+\}[^{}]*+){0,20}+\}",
    r"<(?P<tag>\w{1,20}+)[^<>]{0,200}+>[^<]*+</(?P=tag)>",
    r"(?<![\w.])\w++(?:\.\w++)*+\([^()\n]*+\)",  # a call
)
_PASTED = (
    r"^Traceback \(most recent.*",
    r"^\[?(?:\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:|\d\d:\d\d:\d\d|(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL)[\]:])[^\n]*+",
    r"^\[?\d\d?/\d\d?(?:/\d++)?,? \d\d?[:.]\d\d(?:\]| - )[^\n]*+",  # an exported chat
    r"(?<=\n)[^\n,;|\t]*+(?:[,;](?=\S)(?!\d{3}\b)|[|\t])[^\n]*+",  # a row of a table
)
_QUOTED = (
    r"^>[^\n]*+",
    r'(?<!\d)"[^"]*+"|[“„][^“„”"]*+[”“"]|«[^«»]*+»|「[^「」]*+」',
    r"(?<!\w)['‘](?=\S)(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,300}+['’](?!\w)",
)
_NAMES = (
    r"(?<![\w.+/-])(?:https?://|www\.|[\w.+-]++@(?=[\w-]++\.))\S++",
    r"(?<!\S)(?:#|--|[~.]/|/\w++/)\w[\w/.=-]*+",  # a hashtag, an option, a path
    r"(?<![\w/.@-])(?=[\w/-]{1,100}+\.(?:[a-z]{2,3}|docx|xlsx|json|yaml|html|toml)\b|[^\W_]{1,40}+_\w)"
    r"[\w/-]++(?:\.\w++)*+",  # a file, a name in snake case
)


def mask(text: str, spared: Container[str] = ()) -> str:
    """Replace each masked character with `HIDDEN`, so that offsets hold. `spared` has case-folded words to keep."""

    def hide(found: re.Match[str]) -> str:
        return found[0] if found[0].casefold() in spared else HIDDEN * len(found[0])

    return re.sub("|".join((*_CODE, *_PASTED, *_QUOTED, *_NAMES)), hide, text, flags=re.M | re.S)
