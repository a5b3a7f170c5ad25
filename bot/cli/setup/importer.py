"""`kala import`: bring the notes of another assistant into the vault."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.core.errors import KalaError
from bot.core.text import harmless, shorten

if TYPE_CHECKING:
    from bot.cli.setup.imports import Plan

PREVIEW_LINES = 6
PREVIEW_WIDTH = 100
MANY_SKILLS = 10


def import_(
    assistant: Annotated[str, typer.Argument(help="hermes, openclaw or nanobot.", show_default=False)],
    folder: Annotated[Path | None, typer.Argument(help="Its folder, if that is not the usual one.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Import without asking.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the preview and stop.")] = False,
) -> None:
    """Bring over the soul, memory and skills of Hermes, OpenClaw or nanobot."""
    from bot.cli.setup.imports import ASSISTANTS, Plan, workspace_of
    from bot.config.envfile import absolute
    from bot.config.settings import load_settings
    from bot.vault.starter import check_own_vault, ensure_vault

    if not (origin := ASSISTANTS.get(assistant.lower())):
        raise KalaError(f"Kala can't import from {assistant!r}. Choose from: {', '.join(ASSISTANTS)}.")
    settings = load_settings()
    source, vault = workspace_of(origin, absolute(folder or origin.home)), settings.vault
    check_own_vault(vault)
    if vault.resolve() == source.resolve():
        raise KalaError(f"{source} is the vault itself. Set KALA_VAULT to another folder, then import into that.")
    plan = Plan(origin, source, vault, settings.secrets)
    typer.echo(f"From {source}\nInto {vault}\n")
    _preview(plan)
    if not plan.changes:
        typer.echo("Nothing new to import.")
    elif dry_run:
        typer.echo("This was a dry run, so nothing was written.")
    elif yes or _agreed():
        ensure_vault(vault)
        changes = Plan(origin, source, vault, settings.secrets).changes  # afresh: a note may have been edited meanwhile
        for change in changes:
            change.apply(vault)
        typer.echo(f"Imported into {len(changes)} file(s). Read SOUL.md once, and remove what no longer applies.")
    else:
        raise KalaError("Nothing was written. To import, answer y or pass --yes.")


def _preview(plan: "Plan") -> None:
    for change in plan.changes:
        added, secrets = change.added, change.secrets_removed
        removed = f", {secrets} secret(s) left out" if secrets else ""
        typer.secho(f"{change.path}: {len(added)} new line(s){removed}", bold=True)
        shown = [] if "/" in change.path else added[:PREVIEW_LINES]  # the notes that go into every prompt
        for line in shown:
            typer.echo("  + " + shorten(harmless(line), PREVIEW_WIDTH))
        if 0 < len(shown) < len(added):
            typer.echo("  + …")
    for path, reason in plan.skipped.items():
        typer.secho(f"Skipped {path}: {reason}.", fg="yellow")
    if (skills := sum(change.path.lower().endswith("/skill.md") for change in plan.changes)) > MANY_SKILLS:
        typer.echo(f"Each of these {skills} skills adds its description to prompts. Delete those that you don't use.")


def _agreed() -> bool:
    try:
        return typer.confirm("\nImport this?")
    except typer.Abort:
        return False
