"""Checking a child's claims against the disk, the network and what its tools really did."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from bot.agent.context import Context
from bot.core.errors import KalaError
from bot.core.exposure import bare
from bot.core.tool import Fact
from bot.features.delegation.claims import Claim, claims_in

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
            holds = await _in_vault(ctx, claim, facts) or _in_work_folder(ctx, claim, facts)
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


def _in_work_folder(ctx: Context, claim: Claim, facts: Sequence[Fact]) -> bool:
    """A file that the child's commands could see. One that it wrote must be no older than the task."""
    if not any(fact.kind in ("ran", "wrote") for fact in facts):
        return False
    since = ctx.run.record.created - CLOCK_SLACK_SECONDS if claim.kind == "wrote" else 0
    try:
        file = ctx.services.outside.host_path(ctx.asker, claim.subject)
        return file is not None and file.stat().st_mtime >= since
    except OSError:
        return False
