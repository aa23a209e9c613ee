"""Arguments that several functions take in more than one form."""

from collections.abc import Sequence


def one_or_several(given: str | Sequence[str]) -> list[str]:
    """A lone text stands for a list of one, and not for its letters."""
    return [given] if isinstance(given, str) else list(given)
