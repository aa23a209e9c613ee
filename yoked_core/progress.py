"""Progress of long work, on standard error so that results on standard output stay clean."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

T = TypeVar("T")

_LOG_EVERY_S = 15.0


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def track(steps: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield `steps` under a bar on a terminal, and with a line now and then in a log."""
    if total is None and isinstance(steps, Sized):
        total = len(steps)
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import track as bar

        yield from bar(steps, escape(description), total, console=Console(stderr=True), transient=True)
        return
    last = time.monotonic()
    for done, step in enumerate(steps, 1):
        yield step
        if time.monotonic() - last >= _LOG_EVERY_S:
            say(f"{description}: {done}" + (f" of {total}" if total else ""))
            last = time.monotonic()
