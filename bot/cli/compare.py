"""`kala compare`."""


def compare() -> None:
    """Compare the roundtable with one agent on golden questions."""
    raise NotImplementedError
