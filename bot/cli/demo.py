"""`kala demo`."""


def demo() -> None:
    """Watch a short tour, offline, on a scripted model."""
    raise NotImplementedError
