"""`kala demo`."""


def demo() -> None:
    """Watch a short tour, offline, on a scripted model."""
    import asyncio

    from bot.cli.folder import ensure_vault
    from bot.compare.tour import tour

    asyncio.run(tour(ensure_vault))
