"""`kala demo`."""


def demo() -> None:
    """Watch a short tour, offline, on a scripted model."""
    import asyncio

    from bot.compare.tour import tour

    asyncio.run(tour())
