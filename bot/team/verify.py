"""Checking a child's claims against the disk, the network and what its tools really did."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from bot.agent.context import Context
from bot.core.errors import KalaError
from bot.core.exposure import bare
from bot.core.tool import Fact
from bot.outside.view import INBOX
from bot.team.claims import Claim, claims_in

MAX_FETCHES = 10
FETCH_SECONDS = 8
CLOCK_SLACK_SECONDS = 0.05


async def verify(ctx: Context, report: str, facts: Sequence[Fact]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The report's claims, as the verified and the unverified."""
    claims = claims_in(report, [fact.subject for fact in facts if fact.kind in ("read", "wrote")])
    fetched = {bare(fact.subject) for fact in facts if fact.kind == "fetched"}
    unread = [claim.subject for claim in claims if claim.kind == "url" and bare(claim.subject) not in fetched]
    answers = await asyncio.gather(*(_answers(ctx, url) for url in unread[:MAX_FETCHES]))
    fetched |= {bare(url) for url, answered in zip(unread, answers, strict=False) if answered}
    verified: list[str] = []
    unverified: list[str] = []
    for claim in claims:
        if claim.kind == "url":
            holds = bare(claim.subject) in fetched
        elif claim.kind == "exit":
            holds = _exited_so(claim, [fact for fact in facts if fact.kind == "ran"])
        else:
            holds = await _in_vault(ctx, claim, facts) or _in_terminal(ctx, claim, facts)
        (verified if holds else unverified).append(str(claim))
    return tuple(verified), tuple(unverified)


async def _answers(ctx: Context, url: str) -> bool:
    """Checking must not open an address that the child itself would have needed a tap for."""
    if ctx.exposure.may_open(url) and not ctx.run.stopped:
        with suppress(TimeoutError):
            async with asyncio.timeout(FETCH_SECONDS):
                return await ctx.services.outside.reachable(url)
    return False


def _exited_so(claim: Claim, ran: Sequence[Fact]) -> bool:
    """Success is judged by the last run of the command meant, so that an earlier `ls` can't vouch for a build."""
    status, words = int(claim.subject), claim.sentence.replace("`", " ").split()
    named = [fact for fact in ran if fact.subject in claim.sentence]
    meant = named or [fact for fact in ran if fact.subject.partition(" ")[0] in words] or ran
    return any(fact.status == status for fact in (meant if status else meant[-1:]))


async def _in_vault(ctx: Context, claim: Claim, facts: Sequence[Fact]) -> bool:
    notes = ctx.services.notes
    kinds = ("wrote",) if claim.kind == "wrote" else ("wrote", "read")
    try:
        path = notes.canonical(ctx.asker, claim.subject)
        name = PurePosixPath(path).name.casefold() if "/" not in claim.subject else None
        for touched in (fact.subject for fact in facts if fact.kind in kinds):
            if touched.casefold() == path.casefold() or PurePosixPath(touched).name.casefold() == name:
                return await notes.exists(ctx.asker, touched)
        was_read = any(fact.kind == "read" and fact.subject == path for fact in facts)
        wrote_another = any(fact.kind == "wrote" for fact in facts)  # as in "saved a summary of A.md in B.md"
        return (claim.kind == "file" or (was_read and wrote_another)) and await notes.exists(ctx.asker, path)
    except KalaError:
        return False


def _in_terminal(ctx: Context, claim: Claim, facts: Sequence[Fact]) -> bool:
    """A file that the child's commands could see. One that it wrote must be no older than the task."""
    if not any(fact.kind == "ran" for fact in facts):
        return False
    shell = ctx.services.outside.shell
    work, mounts = shell.work_folder(ctx.asker.address.chat), list(shell.mounts(ctx.asker))
    shortcuts = {name: mount.path for name, mount in mounts if name} | {INBOX: shell.inbox(ctx.asker)}
    first, _, rest = claim.subject.removeprefix("./").partition("/")
    path = shortcuts[first] / rest if first in shortcuts else work / claim.subject.removeprefix("~/")
    try:
        file = path.resolve(strict=True)
        seen = (work, *shortcuts.values(), *(mount.path for _, mount in mounts))
        fresh = claim.kind != "wrote" or file.stat().st_mtime >= ctx.run.record.created - CLOCK_SLACK_SECONDS
        return fresh and any(file.is_relative_to(folder.resolve()) for folder in seen)
    except (OSError, RuntimeError):
        return False
