"""`kala usage`: what the models have cost."""

from typing import Annotated

import typer

MAX_DAYS = 3660


def usage(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    days: Annotated[int, typer.Option(min=1, max=MAX_DAYS, help="How many days, today included.")] = 30,
) -> None:
    """Show tokens and cost by day, persona, model and subagent."""
    import asyncio

    from bot.features.usage.shell import show
    from bot.settings import load_settings

    asyncio.run(show(load_settings(), days, as_json))
