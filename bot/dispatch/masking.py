"""Hides the parts of a message that its sender is not saying: quotations, code, links and pasted data."""

import re

HIDDEN = "\0"

# Each pattern is bounded or possessive, so that masking stays linear on hostile text.
_PATTERNS = (
    r"```.*?(?:```|\Z)",
    r"~~~.*?(?:~~~|\Z)",
    r"`[^`]*+`",
    r"^Traceback \(most recent.*",
    r"(?:^(?:>|\$ |#!|//)|(?<=\n)(?: {4}|\t)[ \t]*+(?![-*•]|\d\.))[^\n]*+",
    r"^\[?(?:\d{4}[-/]\d\d|\d\d:\d\d:\d\d|\d\d?/\d\d?(?:/\d++)?,? \d\d?[:.]\d\d\]|(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL)[\]:])[^\n]*+",
    r"(?<=\n)(?:[^\n,;|\t]*+(?:[,;](?! )(?!\d{3}\b)|[|\t]))[^\n]*+",
    r"\b(?:def|function|func|class) \w++ ?[({][^\n]*+",
    r"\bSELECT [^\n]*+",
    r"\{[^{}]*+(?:\{[^{}]*+\}[^{}]*+){0,20}+\}",
    r"<(?P<tag>\w{1,20})[^<>]{0,200}+>[^<]*+</(?P=tag)>",
    r'(?<!\d)"[^"]*+"',
    r"[“„][^“„”]*+[”“\"]|«[^«»]*+»|「[^「」]*+」",
    r"(?<!\w)['‘](?=\S)(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,300}+['’](?!\w)",
    r"(?<![\w.+-])(?:https?://|www\.|[\w.+-]++@)\S++",
    r"(?<!\S)(?:#|--|[~.]/|/\w++/)\w\S*+",
    r"(?<![\w.])\w++(?:\.\w++)*+\([^()\n]*+\)",
    r"(?<![\w/.-])(?=[\w/-]{1,100}+\.(?:[a-z]{2,3}|docx|xlsx|json|yaml|html|toml)\b|[^\W_]{1,40}+_\w)[\w/.-]++(?<!\.)",
)


def mask(text: str) -> str:
    """The text at its own length, with each hidden character replaced by `HIDDEN`."""
    return re.sub("|".join(_PATTERNS), lambda found: HIDDEN * len(found[0]), text, flags=re.M | re.S)
